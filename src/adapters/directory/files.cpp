#include "adapters/directory/files.h"

#include <fmt/core.h>

#include <cerrno>

#include "base/file.h"

namespace aid::adapters::directory {

std::unexpected<Error> store_error(std::string_view action) {
  const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  return fail(full ? Fault::kNoSpace : Fault::kUnavailable,
              full ? "blob_store_full" : "blob_store_unavailable",
              fmt::format("cannot {}: {}", action, last_system_error()));
}

// The change time is part of it because, unlike the modification time, nobody can set it back.
std::string generation_of(const struct stat& status) {
  return fmt::format("{}-{}.{}-{}.{}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace aid::adapters::directory
