#include "formats/part_tree.h"

#include <utility>

#include "base/units.h"

namespace aid::formats {
namespace {

constexpr std::uint64_t kLargestCompared = 4 * kMiB;
constexpr std::uint64_t kLargestRunOfFragments = 8 * kMiB;

}  // namespace

PartTree::PartTree(const Request& request, Scratch& scratch, std::string password)
    : request_(request),
      scratch_(scratch),
      password_(std::move(password)),
      parts_{{.bytes = scratch.input(), .is_page = request.is_page}} {}

bool PartTree::write(Bytes bytes) {
  if (is_stopped_ || bytes.empty()) {
    return !is_stopped_;
  }
  unpacked_ += bytes.size();
  if (unpacked_ > request_.most_bytes || !scratch_.has_room_for(bytes.size() + kFragmentTrailer) ||
      scratch_.pending_size() + bytes.size() > request_.largest_part) {
    report(0, Obstacle::kTooLarge);
    has_overflowed_ = true;
    return false;
  }
  scratch_.append(bytes);
  return true;
}

Bytes PartTree::add_file(Part part) {
  part.depth = parts_[part.parent].depth + 1;
  if (std::exchange(has_overflowed_, false) && part.depth <= request_.most_depth) {
    part.obstacle = Obstacle::kTooLarge;
    parts_.push_back(std::move(part));
    return {};
  }
  part.bytes = scratch_.pending();
  if (!admits(part)) {
    return {};
  }
  if (finds_original(part)) {
    scratch_.drop();
  }
  scratch_.keep();
  const Part& added = parts_.emplace_back(std::move(part));
  is_stopped_ = added.obstacle >= Obstacle::kTooLarge;
  return added.bytes;
}

Bytes PartTree::add_fragment(std::uint32_t parent) {
  has_overflowed_ = false;
  const Bytes bytes = scratch_.pending();
  if (bytes.empty() || is_stopped_) {
    return {};
  }
  const Bytes record(bytes.data(), bytes.size() + kFragmentTrailer);
  Part& last = parts_.back();
  if (last.is_fragments && last.parent == parent && last.bytes.end() == record.begin() &&
      last.bytes.size() + record.size() <=
          std::min(kLargestRunOfFragments, request_.largest_part / 2)) {
    last.bytes = {last.bytes.begin(), record.end()};
  } else if (const Part run{.bytes = record,
                            .parent = parent,
                            .depth = parts_[parent].depth + 1,
                            .is_guess = true,
                            .is_fragments = true};
             admits(run)) {
    parts_.push_back(run);
  }
  scratch_.append(little_endian(bytes.size(), kFragmentTrailer));
  scratch_.keep();
  return bytes;
}

void PartTree::add_slice(Part part) {
  part.depth = parts_[part.parent].depth + 1;
  if (!admits(part)) {
    return;
  }
  unpacked_ += finds_original(part) ? 0 : part.bytes.size();
  if (unpacked_ > request_.most_bytes) {
    report(part.parent, Obstacle::kTooLarge);
    return;
  }
  parts_.push_back(std::move(part));
}

void PartTree::report(std::uint32_t part, Obstacle obstacle) {
  if (!is_stopped_) {
    parts_[part].obstacle = std::max(parts_[part].obstacle, obstacle);
    is_stopped_ = obstacle >= Obstacle::kTooLarge;
  }
}

bool PartTree::admits(const Part& part) {
  if (part.bytes.empty() && (part.name.empty() || part.depth > request_.most_depth)) {
    report(part.parent, part.obstacle);
    return false;
  }
  members_ += part.name.empty() || part.bytes.empty() ? 0 : 1;
  if (part.depth > request_.most_depth) {
    report(part.parent, Obstacle::kTooDeep);
  } else if (members_ > request_.most_members || parts_.size() >= request_.most_parts) {
    report(part.parent, Obstacle::kTooManyMembers);
  }
  return !is_stopped_;
}

bool PartTree::finds_original(Part& part) {
  if (part.bytes.size() > kLargestCompared) {
    return false;
  }
  const auto certain = certain_files_.find(part.bytes);
  if (certain != certain_files_.end()) {
    part.bytes = *certain;
    part.is_copy = true;
  } else {
    const auto [kept, is_new] =
        (part.is_guess ? guessed_files_ : certain_files_).insert(part.bytes);
    part.bytes = *kept;
    part.is_copy = !is_new;
  }
  return part.is_copy;
}

}  // namespace aid::formats
