#pragma once

#include <span>

#include "formats/container.h"
#include "formats/findings/findings.h"

namespace aid::formats {

// Gets the bytes from a container's start to the end of the part around it. It writes the parts,
// covers what it has unpacked, and reports what it cannot.
using Opener = void (*)(Bytes, Container&);

// What a match is worth. After a mere hint, bytes that do not parse were never of that format.
enum class Match : std::uint8_t { kNone, kHint, kProof };

// One way to recognise a format, by the bytes alone.
struct Format {
  Bytes signature;
  Opener open;
  Match at_start = Match::kProof;
  // Anywhere else in a part. Only for a signature of two bytes or more.
  Match inside = Match::kNone;
  // A closer look, where the signature alone is too common.
  bool (*confirm)(Bytes) = nullptr;
  // Of the signature, from the container's start.
  std::size_t offset = 0;

  [[nodiscard]] bool matches(Bytes bytes) const {
    return has_at(bytes, offset, signature) && (confirm == nullptr || confirm(bytes));
  }
};

// The first match counts.
[[nodiscard]] std::span<const Format> all_formats();

// Loads what the formats need from files, which a confined process cannot. Throws if it fails.
void prepare_formats();

using MarkupFinder = Findings (*)(Bytes, Markup);
// Null in the program without the large libraries.
[[nodiscard]] MarkupFinder markup_finder();

}  // namespace aid::formats
