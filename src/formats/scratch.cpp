#include "formats/scratch.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/units.h"
#include "sandbox/channel.h"
#include "sandbox/child/mapping.h"

namespace aid::formats {
namespace {

constexpr std::uint64_t kBufferSize = 64 * kKiB;
constexpr std::uint64_t kMostResident = 16 * kMiB;

}  // namespace

Scratch::Scratch(const Descriptor& input, const Descriptor& scratch, std::uint64_t capacity)
    : file_(scratch),
      input_(sandbox::map_whole(input)),
      mapping_(sandbox::map_file(scratch, capacity)) {}

Scratch::~Scratch() {
  for (const Bytes mapping : {input_, mapping_}) {
    munmap(const_cast<char*>(mapping.data()), mapping.size());
  }
}

void Scratch::append(Bytes bytes) {
  for (; !bytes.empty(); bytes = slice(bytes, kBufferSize)) {
    buffer_ += slice(bytes, 0, kBufferSize);
    if (buffer_.size() >= kBufferSize) {
      flush();
    }
  }
}

void Scratch::flush() {
  for (Bytes rest = buffer_; !rest.empty();) {
    const ssize_t size =
        pwrite(file_.get(), rest.data(), rest.size(), static_cast<off_t>(written_));
    if (size <= 0) {
      _exit(sandbox::kExitOutOfSpace);
    }
    written_ += size;
    rest.remove_prefix(size);
  }
  count_touched(buffer_.size());
  buffer_.clear();
}

Bytes Scratch::pending() {
  flush();
  return slice(mapping_, kept_, written_ - kept_);
}

void Scratch::drop() {
  flush();
  written_ = kept_;
}

bool Scratch::holds(Bytes bytes) const {
  return bytes.begin() >= mapping_.begin() && bytes.begin() < mapping_.end();
}

std::uint64_t Scratch::offset_of(Bytes bytes) const {
  return bytes.empty() ? 0 : bytes.begin() - (holds(bytes) ? mapping_ : input_).begin();
}

void Scratch::count_touched(std::size_t size) {
  touched_ += size;
  if (touched_ > kMostResident) {
    touched_ = 0;
    for (const Bytes mapping : {input_, mapping_}) {
      madvise(const_cast<char*>(mapping.data()), mapping.size(), MADV_DONTNEED);
    }
  }
}

}  // namespace aid::formats
