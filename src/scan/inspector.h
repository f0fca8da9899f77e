#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sandbox/sandbox.h"
#include "scan/extent.h"
#include "scan/report.h"
#include "scan/scratch_space.h"

namespace aid::scan {

struct InspectorOptions {
  // For unpacked members.
  std::string scratch_dir;
  // False is for an engine that gets only the file itself. Its parts then serve only for findings.
  bool unpacks = true;
  // No part is larger, and a larger file is not unpacked.
  std::uint64_t largest_part = UINT64_MAX;
  std::uint64_t most_members = 0;
  bool may_run_unconfined = false;
  capacity::Limits limits;
};

// A file's parts, before any engine has seen them.
struct Inspection {
  std::vector<Part> parts;
  // Where each of them lies.
  std::vector<Extent> extents;
  // How many of the first parts an engine is to get.
  std::size_t shown_to_engine = SIZE_MAX;
  // The child has reached a cap on its time or memory, and gave no answer.
  bool is_cut_off = false;
  std::unique_ptr<capacity::Turn> turn_as_large_file;
  std::unique_ptr<ScratchFile> scratch;
};

struct Errand {
  Extent file;
  std::string_view password;
  // See formats::Request.
  bool is_page = false;
  bool finds_every_type = false;
  const capacity::Claimant& claimant;
};

// Has a confined child name a file's type and unpack all that it holds. Callable from any thread.
class Inspector : Pinned {
 public:
  // Refuses, by naming the setting, if it has no scratch space or cannot confine a child.
  [[nodiscard]] static Result<std::unique_ptr<Inspector>> start(InspectorOptions options);

  explicit Inspector(InspectorOptions options);

  [[nodiscard]] Result<Inspection> inspect(const Errand& errand);

  // Whether the scratch space has room for all that a small file may unpack to, and for the last
  // file that did not fit.
  [[nodiscard]] Result<> check() { return scratch_.check(); }

  // What its children use. The scans of their parts share it.
  [[nodiscard]] capacity::Capacity& capacity() { return capacity_; }

 private:
  [[nodiscard]] Result<Inspection> triage(const Errand& errand, bool looks_inside);
  [[nodiscard]] Result<Inspection> look_for_findings(const Errand& errand);
  [[nodiscard]] Result<Inspection> unpack(const Errand& errand);
  [[nodiscard]] Result<Inspection> unpack_to_scratch(const Errand& errand,
                                                     const formats::Request& request);

  InspectorOptions options_;
  capacity::Capacity capacity_;
  ScratchSpace scratch_;
  sandbox::Sandbox for_triage_;
  sandbox::Sandbox for_unpacking_;
};

}  // namespace aid::scan
