#include "base/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/units.h"

namespace aid {

Descriptor::~Descriptor() {
  if (number_ >= 0) {
    const int pending_error = errno;
    close(number_);
    errno = pending_error;
  }
}

std::string last_system_error() {
  return std::generic_category().message(errno);
}

std::unexpected<Error> fail_system(std::string_view action) {
  const Fault fault = errno == ENOENT ? Fault::kNotFound : Fault::kUnavailable;
  return fail(fault, "system_error", fmt::format("cannot {}: {}", action, last_system_error()));
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      return false;
    }
    bytes.remove_prefix(written < 0 ? 0 : written);
  }
  return true;
}

Descriptor create_unnamed_file(const std::string& folder) {
  Descriptor file(open(folder.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
  if (std::string path = folder + "/aid-XXXXXX"; !file && errno == EOPNOTSUPP) {
    file = Descriptor(mkostemp(path.data(), O_CLOEXEC));
    if (file) {
      unlink(path.c_str());
    }
  }
  return file;
}

bool await(const Descriptor& file, short events, Deadline deadline) {
  constexpr Duration kLongestPoll = std::chrono::hours(1);
  pollfd watched{.fd = file.get(), .events = events};
  while (poll(&watched, 1,
              static_cast<int>(std::min(deadline.remaining(), kLongestPoll).count())) <= 0) {
    if (deadline.passed()) {
      return false;
    }
  }
  return true;
}

Result<std::string> read_small_file(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    return fail_system("open the file");
  }
  std::string content;
  std::string piece(4 * kKiB, '\0');
  while (content.size() <= kMiB) {
    const ssize_t size = read(file.get(), piece.data(), piece.size());
    if (size < 0) {
      return fail_system("read the file");
    }
    if (size == 0) {
      return content;
    }
    content.append(piece, 0, size);
  }
  return fail(Fault::kInvalid, "file_too_large", "the file is larger than 1 MiB");
}

Result<> write_private_file(const std::string& path, std::string_view content) {
  const std::string staged = path + ".new";
  unlink(staged.c_str());
  const Descriptor file(open(staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file || !write_all(file, content) || fsync(file.get()) != 0 ||
      std::rename(staged.c_str(), path.c_str()) != 0) {
    return fail_system("write " + path);
  }
  const std::string parent = path.substr(0, path.rfind('/') + 1) + ".";
  const Descriptor folder(open(parent.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder || fsync(folder.get()) != 0) {
    return fail_system("sync " + parent);
  }
  return {};
}

}  // namespace aid
