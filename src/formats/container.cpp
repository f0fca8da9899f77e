#include "formats/container.h"

#include "formats/part_tree.h"
#include "formats/pictures/pictures.h"
#include "formats/unpack.h"

namespace aid::formats {

bool Container::write(Bytes bytes) {
  return tree_.write(bytes);
}

Sink Container::sink() {
  return [this](Bytes bytes) { return write(bytes); };
}

Bytes Container::written() {
  return tree_.scratch().pending();
}

Bytes Container::end_file(const Extracted& extracted) {
  const bool is_sound = extracted.is_verified && extracted.obstacle == Obstacle::kNone;
  return tree_.add_file({.name = extracted.name.substr(0, kLongestName),
                         .parent = part_,
                         .is_guess = extracted.is_guess || (is_guess_ && !is_sound),
                         .obstacle = counted(extracted.obstacle)});
}

Bytes Container::end_fragment() {
  if (!is_stopped() && looks_like_file(written())) {
    return tree_.add_file({.parent = part_, .is_guess = true});
  }
  return tree_.add_fragment(part_);
}

void Container::add_slice(Bytes bytes, bool is_guess) {
  tree_.add_slice({.bytes = bytes, .parent = part_, .is_guess = is_guess});
}

void Container::report(Obstacle obstacle) {
  has_failed_ = has_failed_ || obstacle != Obstacle::kNone;
  tree_.report(part_, counted(obstacle));
}

void Container::cover(Bytes bytes) {
  coverage_.cover(bytes);
  reach_ = std::max(reach_, bytes.end(), std::less());
}

void Container::note_picture(Bytes bytes) {
  Part& part = tree_.parts()[part_];
  part.pixels = std::max(part.pixels, pixels_of(bytes));
}

void Container::count_touched(std::size_t size) {
  tree_.scratch().count_touched(size);
}

Bytes Container::surroundings() const {
  return tree_.parts()[part_].bytes;
}

std::uint64_t Container::largest_part() const {
  return tree_.largest_part();
}

bool Container::is_stopped() const {
  return tree_.is_stopped();
}

Obstacle Container::counted(Obstacle obstacle) const {
  return is_guess_ && obstacle == Obstacle::kDamaged ? Obstacle::kNone : obstacle;
}

}  // namespace aid::formats
