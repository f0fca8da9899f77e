#include "client/local_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "base/encoding.h"
#include "base/unicode.h"
#include "contracts/byte_stream.h"

namespace aid::client {

Result<LocalFile> LocalFile::open(const std::string& path) {
  const auto unreadable = [](std::string why) {
    return fail(Fault::kConflict, "file_unreadable", std::move(why));
  };
  // Opening a pipe would otherwise wait for its writer.
  LocalFile file{.descriptor = Descriptor(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC))};
  struct stat status{};
  if (!file.descriptor || fstat(file.descriptor.get(), &status) != 0) {
    return unreadable(last_system_error());
  }
  if (!S_ISREG(status.st_mode)) {
    return unreadable(S_ISDIR(status.st_mode) ? "it is a folder: use `aid import`"
                                              : "it is not a regular file");
  }
  Hasher hasher;
  std::vector<char> buffer(kReadSize);
  for (ssize_t size = 0; (size = read(file.descriptor.get(), buffer.data(), buffer.size())) != 0;) {
    if (size < 0) {
      return unreadable(last_system_error());
    }
    hasher.update({buffer.data(), static_cast<std::size_t>(size)});
    file.size += size;
  }
  file.sha256 = hasher.finish();
  return file;
}

Request LocalFile::upload(const std::string& path_and_query,
                          const std::string& idempotency_key) const {
  return {.method = "POST",
          .path = path_and_query,
          .headers = {{"content-type", "application/octet-stream"},
                      {"content-digest", fmt::format("sha-256=:{}:", to_base64(sha256.bytes))},
                      {"idempotency-key", idempotency_key}},
          .upload = &descriptor,
          .upload_size = size};
}

std::string presentable(std::string_view path) {
  const bool is_latin1 = !is_utf8(path);
  std::string text;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte == 0x7f || c == '\\' || (is_latin1 && byte >= 0x80 && byte < 0xa0)) {
      text += '_';
    } else if (is_latin1 && byte >= 0x80) {
      text += {static_cast<char>(0xc0U | byte >> 6U), static_cast<char>(0x80U | (byte & 0x3fU))};
    } else if (text.ends_with('\xc2') && byte < 0xa0) {
      text.back() = '_';
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace aid::client
