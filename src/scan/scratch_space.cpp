#include "scan/scratch_space.h"

#include <fmt/core.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/units.h"

namespace aid::scan {

ScratchFile::~ScratchFile() {
  file_ = Descriptor();
  space_.release(is_alone_);
}

Result<std::unique_ptr<ScratchFile>> ScratchSpace::create(bool is_alone, Deadline deadline) {
  Descriptor file = create_unnamed_file(folder_);
  if (!file) {
    return unavailable();
  }
  std::unique_lock lock(mutex_);
  loners_ += is_alone ? 1 : 0;
  if (!released_.wait_until(lock, deadline.instant(),
                            [&] { return (is_alone ? open_ : loners_) == 0; })) {
    loners_ -= is_alone ? 1 : 0;
    released_.notify_all();
    return fail(Fault::kTimeout, "inspection_timeout", "no room in AID_SCRATCH_DIR became free");
  }
  ++open_;
  return std::make_unique<ScratchFile>(*this, std::move(file), is_alone);
}

void ScratchSpace::release(bool was_alone) {
  const std::lock_guard lock(mutex_);
  --open_;
  loners_ -= was_alone ? 1 : 0;
  released_.notify_all();
}

void ScratchSpace::note_too_small_for(std::uint64_t size) {
  const std::lock_guard lock(mutex_);
  missed_ = std::max(missed_, size);
}

// It runs before each claim, and so creates no file: some file systems are slow to reuse an inode.
Result<> ScratchSpace::check() {
  const std::string folder = folder_ + '/';
  const auto is_in_use = [&] {
    const std::lock_guard lock(mutex_);
    return open_ + loners_ > 0;
  };
  const bool was_in_use = is_in_use();
  struct statvfs disk{};
  if (eaccess(folder.c_str(), W_OK | X_OK) != 0 || statvfs(folder.c_str(), &disk) != 0) {
    return unavailable();
  }
  const std::lock_guard lock(mutex_);
  // What our own files take comes back.
  const bool may_be_ours = was_in_use || open_ + loners_ > 0;
  const std::uint64_t needed = std::max(missed_, may_be_ours ? 0 : least_free_);
  if ((disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < needed) ||
      (disk.f_files > 0 && disk.f_favail == 0)) {
    return fail(Fault::kNoSpace, "scratch_full",
                fmt::format("the disk of AID_SCRATCH_DIR has no room for the {} that a file may "
                            "unpack to: free some, name another folder, or lower AID_MAX_SCAN_SIZE",
                            format_size(std::max(needed, least_free_))));
  }
  missed_ = 0;
  return {};
}

std::unexpected<Error> ScratchSpace::unavailable() const {
  return fail(
      Fault::kUnavailable, "scratch_unavailable",
      fmt::format("AID_SCRATCH_DIR: cannot create a file in {}: {}", folder_, last_system_error()));
}

}  // namespace aid::scan
