#include "scan/extent.h"

#include <unistd.h>

#include <algorithm>

namespace aid::scan {
namespace {

Result<> fill(std::span<char> buffer, const Extent& from) {
  for (std::size_t done = 0; done < from.size;) {
    const ssize_t size = pread(from.file->get(), buffer.subspan(done).data(), from.size - done,
                               static_cast<off_t>(from.offset + done));
    if (size <= 0) {
      return fail(Fault::kInternal, "scan_incomplete", "a part of the file cannot be read back");
    }
    done += size;
  }
  return {};
}

}  // namespace

Extent Extent::slice(std::uint64_t start, std::uint64_t most) const {
  start = std::min(start, size);
  return {.file = file, .offset = offset + start, .size = std::min(most, size - start)};
}

Result<std::string> Extent::read() const {
  std::string bytes(size, '\0');
  AID_TRY(fill(bytes, *this));
  return bytes;
}

bool has_changed_since(const Descriptor& file, const struct stat& before) {
  struct stat after{};
  return fstat(file.get(), &after) != 0 || after.st_size != before.st_size ||
         after.st_mtim.tv_sec != before.st_mtim.tv_sec ||
         after.st_mtim.tv_nsec != before.st_mtim.tv_nsec;
}

void JoinedStream::add(std::string bytes) {
  const Extent extent{.size = bytes.size()};
  size_ += extent.size;
  pieces_.push_back({.bytes = std::move(bytes), .extent = extent});
}

void JoinedStream::add(Extent extent) {
  size_ += extent.size;
  pieces_.push_back({.extent = extent});
}

Result<std::size_t> JoinedStream::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size() && current_ < pieces_.size()) {
    const Piece& piece = pieces_[current_];
    const Extent next = piece.extent.slice(done_, buffer.size() - filled);
    if (next.file == nullptr) {
      piece.bytes.copy(buffer.subspan(filled).data(), next.size, next.offset);
    } else {
      AID_TRY(fill(buffer.subspan(filled), next));
    }
    filled += next.size;
    done_ += next.size;
    if (done_ == piece.extent.size) {
      ++current_;
      done_ = 0;
    }
  }
  return filled;
}

}  // namespace aid::scan
