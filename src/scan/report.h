#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "contracts/scan_engine.h"
#include "formats/protocol.h"

namespace aid::scan {

using formats::Obstacle;
using formats::Opening;

// The file itself, or something that came out of it.
struct Part {
  // Its place in Report::parts, which is before this part's own. The file is its own parent.
  std::uint32_t parent = 0;
  // As its container lists it: a user's text, which must reach no log. Empty if it has none, as the
  // content of a gzip stream has not.
  std::string name;
  std::uint64_t size = 0;
  // Of the picture that it is, or of the largest among its fragments.
  std::uint64_t pixels = 0;
  // These two are known for the file itself, and for other files where they were asked for. A
  // member has a type unless there were too many.
  std::string media_type;
  std::string sha256;
  // Pieces of its parent, such as the streams of a PDF, which nobody could open as files.
  bool is_fragments = false;
  // See PartRecord.
  bool is_member = false;
  bool is_unlocked = false;
  formats::Findings findings;
  // An engine decodes nothing in text that AID does not decode too.
  bool is_text = false;

  // What the unpacker met, and how far it opened this part.
  Obstacle obstacle = Obstacle::kNone;
  Opening opening = Opening::kNone;

  // What the engine said of this part, with all that is inside it.
  std::optional<std::string> threat;
  std::vector<ScanReport> alerts;
  // The engine's signatures list its digest as a known false positive.
  bool is_allowed = false;
};

// All that is known of one file. What it amounts to is in verdict.h.
struct Report {
  // Of the file itself: a user's text too.
  std::string name;
  // The file itself comes first.
  std::vector<Part> parts;
  std::optional<std::string> signatures;
  bool had_password = false;

  // Then nobody can read all of it again without the password.
  [[nodiscard]] bool needed_password() const {
    return std::ranges::any_of(parts, &Part::is_unlocked);
  }

  // Then the unpacking has stopped short, and nothing was scanned.
  [[nodiscard]] bool is_past_a_limit() const {
    return std::ranges::any_of(
        parts, [](const Part& part) { return part.obstacle >= Obstacle::kTooLarge; });
  }
};

}  // namespace aid::scan
