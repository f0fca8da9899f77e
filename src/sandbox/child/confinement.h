#pragma once

#include <linux/filter.h>

#include <vector>

#include "sandbox/channel.h"

namespace aid::sandbox {

// Takes from a process everything but computing, its memory, and the descriptors that it has:
// it cannot open or list a file, make a socket, start a program or signal another process.
class Confinement {
 public:
  // Compiles the filter, once for all children.
  Confinement();

  // Confines this process for good. False if the kernel does not enforce it.
  [[nodiscard]] bool enter(const Caps& caps);

 private:
  std::vector<sock_filter> filter_;
};

}  // namespace aid::sandbox
