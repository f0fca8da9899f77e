#include "formats/container.h"

#include "base/text.h"
#include "formats/part_tree.h"
#include "formats/unpack.h"

namespace aid::formats {
namespace {

// Its end stays, since that decides what a system does with the file.
std::string shortened(const std::string& name) {
  constexpr std::size_t kKeptOfEnd = 64;
  const std::size_t end = name.find_last_not_of(". ") + 1;
  if (name.size() <= kLongestName || end <= kLongestName) {
    return name.substr(0, kLongestName);
  }
  const auto character_at = [&](std::size_t place) {
    const std::size_t last = place + 3;
    while (place < last && (static_cast<unsigned char>(name[place]) & 0xC0U) == 0x80) {
      ++place;
    }
    return place;
  };
  const std::size_t tail = character_at(end - kKeptOfEnd);
  return name.substr(0, character_at(kLongestName - kKeptOfEnd - 6)) + "\u2026" +
         name.substr(tail, end - tail);
}

}  // namespace

bool is_unsafe_path(Bytes path) {
  const std::string steps = replace_all(std::string(path), "\\", "/");
  int depth = 0;
  for (const Bytes step : split(steps, '/')) {
    if (step != ".") {
      depth += step == ".." ? -1 : 1;
    }
    if (depth < 0) {
      return true;
    }
  }
  // Some writers list the archive's own root as "/".
  return (steps.starts_with('/') && depth > 0) || has_at(steps, 1, ":/");
}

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
  return tree_.add_file({.name = shortened(extracted.name),
                         .parent = part_,
                         .is_guess = extracted.is_guess || (is_guess_ && !is_sound),
                         .obstacle = counted(extracted.obstacle),
                         .is_internal = extracted.is_internal,
                         .is_page = extracted.is_page,
                         .of_listing = extracted.of_listing});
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

void Container::note_pixels(std::uint64_t pixels) {
  Part& part = tree_.parts()[part_];
  part.pixels = std::max(part.pixels, pixels);
}

void Container::find(Findings findings) {
  tree_.parts()[part_].findings |= findings;
}

void Container::note_unlocked() {
  tree_.parts()[part_].is_unlocked = true;
}

Bytes Container::password() const {
  return tree_.password();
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
