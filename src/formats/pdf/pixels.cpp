#include "formats/pdf/pixels.h"

#include <utility>

#include "base/units.h"
#include "formats/unpack.h"

namespace aid::formats::pdf {
namespace {

// A whole number of pixels of 1, 2, 3, 4, 6 or 8 bytes.
constexpr std::size_t kPeriod = 24;
constexpr std::size_t kBlock = 2 * kPeriod;

}  // namespace

bool PixelWriter::write(Bytes pixels) {
  waiting_ += pixels;
  if (waiting_.size() >= 64 * kKiB) {
    finish();
  }
  return !container_.is_stopped();
}

void PixelWriter::finish() {
  if (!std::exchange(has_begun_, true)) {
    is_a_file_ = looks_like_file(waiting_);
  }
  const Bytes pixels = waiting_;
  std::size_t written = 0;
  // A block goes if it only carries on the block before it, and the next one does so too.
  for (std::size_t at = kBlock; !is_a_file_ && at + 2 * kBlock <= pixels.size(); at += kBlock) {
    const Bytes three = pixels.substr(at - kBlock, 3 * kBlock);
    if (three.starts_with(three.substr(kPeriod))) {
      container_.write(pixels.substr(written, at - written));
      written = at + kBlock;
    }
  }
  container_.write(pixels.substr(written));
  waiting_.clear();
}

}  // namespace aid::formats::pdf
