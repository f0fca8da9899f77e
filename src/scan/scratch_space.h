#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "base/file.h"
#include "base/interface.h"

namespace aid::scan {

class ScratchSpace;

// A file without a name, so that nothing outlives a crash.
class ScratchFile : Pinned {
 public:
  ScratchFile(ScratchSpace& space, Descriptor file, bool is_alone)
      : space_(space), file_(std::move(file)), is_alone_(is_alone) {}
  ~ScratchFile();

  [[nodiscard]] const Descriptor& descriptor() const { return file_; }

 private:
  ScratchSpace& space_;
  Descriptor file_;
  bool is_alone_;
};

// The folder that files are unpacked to. They share its disk, and one that has found it full tries
// again with the disk to itself. Callable from any thread.
class ScratchSpace : Pinned {
 public:
  // It counts as full with less than `least_free` bytes.
  ScratchSpace(std::string folder, std::uint64_t least_free)
      : folder_(std::move(folder)), least_free_(least_free) {}

  // With `is_alone` it waits until no other file is open, and none opens while this one is.
  [[nodiscard]] Result<std::unique_ptr<ScratchFile>> create(bool is_alone, Deadline deadline);
  // A file did not fit even alone. The disk counts as full until it has had this much free.
  void note_too_small_for(std::uint64_t size);

  [[nodiscard]] Result<> check();

 private:
  friend class ScratchFile;

  void release(bool was_alone);
  [[nodiscard]] std::unexpected<Error> unavailable() const;

  std::string folder_;
  std::uint64_t least_free_;
  std::mutex mutex_;
  std::condition_variable released_;
  std::size_t open_ = 0;
  // Those that are alone, or wait to be.
  std::size_t loners_ = 0;
  std::uint64_t missed_ = 0;
};

}  // namespace aid::scan
