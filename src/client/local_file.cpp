#include "client/local_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <vector>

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
  const bool has_pieces = std::cmp_greater(status.st_size, kPieceSize);
  Hasher whole;
  Hasher piece;
  std::vector<char> buffer(kReadSize);
  for (ssize_t size = 1; size != 0;) {
    size = read(file.descriptor.get(), buffer.data(),
                std::min<std::uint64_t>(buffer.size(), kPieceSize - file.size % kPieceSize));
    if (size < 0) {
      return unreadable(last_system_error());
    }
    const std::string_view bytes(buffer.data(), size);
    whole.update(bytes);
    file.size += size;
    if (has_pieces && size > 0) {
      piece.update(bytes);
      if (file.size % kPieceSize == 0) {
        file.pieces.push_back(std::exchange(piece, Hasher()).finish());
      }
    }
  }
  if (has_pieces && file.size % kPieceSize != 0) {
    file.pieces.push_back(piece.finish());
  }
  file.sha256 = whole.finish();
  return file;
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
