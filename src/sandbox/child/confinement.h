#pragma once

#include <linux/filter.h>

#include <string>
#include <vector>

#include "sandbox/channel.h"

namespace aid::sandbox {

// Takes from a process everything but computing, its memory, and the descriptors that it has:
// it cannot open or list a file, make a socket, start a program or signal another process.
class Confinement {
 public:
  // Compiles the filter, once for all children. Where the kernel has Landlock, they may still read
  // the files under `public_folders`, and learn whether any path exists.
  explicit Confinement(const std::vector<std::string>& public_folders = {});

  // Confines this process for good. False if the kernel does not enforce it.
  [[nodiscard]] bool enter(const Caps& caps);

 private:
  Descriptor path_rules_;
  std::vector<sock_filter> filter_;
};

}  // namespace aid::sandbox
