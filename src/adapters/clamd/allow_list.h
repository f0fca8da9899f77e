#pragma once

#include <mutex>
#include <set>
#include <string>

#include "contracts/byte_stream.h"

namespace aid::adapters::clamd {

// The files that ClamAV's signatures list as known false positives: the .fp and .sfp files of a
// folder, and those inside its official databases. Callable from any thread.
class AllowList : Pinned {
 public:
  explicit AllowList(std::string folder) : folder_(std::move(folder)) {}

  // It reads the folder again if that has changed. One that it cannot read lists nothing.
  [[nodiscard]] Result<bool> has(SizedStream& content);

 private:
  void refresh();

  std::string folder_;
  std::mutex mutex_;
  std::string stamp_;
  bool has_warned_ = false;
  // DIGEST:SIZE, in lower case. The size may be a star.
  std::set<std::string, std::less<>> entries_;
};

}  // namespace aid::adapters::clamd
