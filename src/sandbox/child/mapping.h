#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <string_view>

#include "base/file.h"

namespace aid::sandbox {

// Maps a file, or ends the process. The mapping may be longer
// than the file, and shows what is written later.
[[nodiscard]] inline std::string_view map_file(const Descriptor& file, std::uint64_t size) {
  if (size == 0) {
    return {};
  }
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) {
    _exit(1);
  }
  return {static_cast<const char*>(start), size};
}

[[nodiscard]] inline std::string_view map_whole(const Descriptor& file) {
  return map_file(file, lseek(file.get(), 0, SEEK_END));
}

}  // namespace aid::sandbox
