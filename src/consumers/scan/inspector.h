#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "inspector/protocol.h"
#include "sandbox/sandbox.h"

namespace aid::scan {

struct InspectorOptions {
  // For unpacked members. Its files have no names, so nothing outlives a crash.
  std::string scratch_dir;
  // False finds only the media type.
  bool unpacks = true;
  std::uint64_t most_members = 0;
  bool may_run_unconfined = false;
};

struct Inspection {
  std::string media_type;
  inspector::Obstacle obstacle = inspector::Obstacle::kNone;
  bool input_behind_filler = false;
  bool has_decrypted_pdf = false;
  Descriptor scratch;
  std::vector<inspector::Part> parts;
};

// The coverage check: has a confined child name a file's type and unpack all that it holds.
// Callable from any thread.
class Inspector : Pinned {
 public:
  // Refuses, by naming the setting, if it has no scratch space or cannot confine a child.
  [[nodiscard]] static Result<std::unique_ptr<Inspector>> start(InspectorOptions options);

  explicit Inspector(InspectorOptions options);

  // No part is larger than `largest_part`, and a larger file is not unpacked.
  [[nodiscard]] Result<Inspection> inspect(const Descriptor& file, std::uint64_t size,
                                           std::uint64_t largest_part, Deadline deadline);

  // Whether there is scratch space.
  [[nodiscard]] Result<> check() const;

 private:
  [[nodiscard]] Result<Inspection> triage(const Descriptor& file, std::uint64_t size,
                                          bool looks_inside, Deadline deadline);
  [[nodiscard]] Result<Inspection> unpack(const Descriptor& file, std::uint64_t size,
                                          std::uint64_t largest_part, Deadline deadline);
  [[nodiscard]] Result<Descriptor> new_scratch_file() const;
  [[nodiscard]] std::unexpected<Error> scratch_unavailable() const;

  InspectorOptions options_;
  sandbox::Sandbox for_triage_;
  sandbox::Sandbox for_unpacking_;
};

}  // namespace aid::scan
