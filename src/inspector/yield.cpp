#include "inspector/yield.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/units.h"
#include "inspector/blind_spots.h"
#include "inspector/formats.h"
#include "sandbox/channel.h"
#include "sandbox/child/mapping.h"

namespace aid::inspector {
namespace {

constexpr std::uint64_t kLargestCompared = 4 * kMiB;
constexpr std::uint64_t kLargestRunOfFragments = 8 * kMiB;
constexpr std::uint64_t kMostResident = 16 * kMiB;

}  // namespace

Yield::Yield(const Request& request, const Descriptor& input, const Descriptor& scratch)
    : request_(request),
      scratch_(scratch),
      input_(sandbox::map_whole(input)),
      mapped_scratch_(sandbox::map_file(scratch, request.most_bytes)),
      waiting_{{.bytes = input_}} {}

bool Yield::append(Bytes bytes) {
  if (unpacked_ + bytes.size() > request_.most_bytes ||
      written_ - kept_ + bytes.size() > request_.largest_part) {
    report(Obstacle::kTooLarge);
  }
  while (!stopped() && !bytes.empty()) {
    const ssize_t size = pwrite(scratch_.get(), bytes.data(), std::min(bytes.size(), kMiB),
                                static_cast<off_t>(written_));
    if (size <= 0) {
      _exit(sandbox::kExitOutOfSpace);
    }
    written_ += size;
    unpacked_ += size;
    bytes.remove_prefix(size);
    count_touched(size);
  }
  return !stopped();
}

void Yield::keep_file(bool is_whole) {
  keep_member(guessed() && !is_whole);
}

void Yield::keep_member(bool guessed) {
  if (!admits_member()) {
    return;
  }
  const Bytes bytes = member();
  if (++members_ > request_.most_members) {
    report(Obstacle::kTooManyMembers);
  } else if (bytes.size() <= kLargestCompared && small_files_.contains(bytes)) {
    written_ = kept_;
  } else {
    // A guess is judged more leniently, so it cannot stand for a later copy.
    if (bytes.size() <= kLargestCompared && !guessed) {
      small_files_.insert(bytes);
    }
    keep({.alone = 1, .behind_filler = is_blind_spot(bytes) ? 1U : 0U}, guessed);
  }
}

void Yield::keep_fragment(bool is_whole) {
  if (!admits_member()) {
    return;
  }
  const Bytes bytes = member();
  if (looks_like_file(bytes)) {
    keep_member(!is_whole);
    return;
  }
  const std::uint64_t room = std::min(kLargestRunOfFragments, request_.largest_part / 2);
  if (!waiting_.empty() && parts_.back().alone == 0 &&
      waiting_.back().depth == current_.depth + 1 && parts_.back().size + bytes.size() <= room) {
    parts_.back().size += bytes.size();
    waiting_.back().bytes = slice(mapped_scratch_, parts_.back().offset, parts_.back().size);
    kept_ = written_;
  } else {
    keep({.behind_filler = 1}, true);
  }
}

void Yield::add_file(Bytes bytes) {
  append(bytes);
  keep_file();
}

bool Yield::admits_member() {
  if (written_ > kept_ && current_.depth >= request_.most_depth) {
    report(Obstacle::kTooDeep);
  }
  return written_ > kept_ && !stopped();
}

void Yield::keep(Part part, bool guessed) {
  part.offset = kept_;
  part.size = written_ - kept_;
  parts_.push_back(part);
  waiting_.push_back({.bytes = member(), .depth = current_.depth + 1, .guessed = guessed});
  kept_ = written_;
}

void Yield::report(Obstacle obstacle) {
  if (!stopped() && (obstacle != Obstacle::kDamaged || !guessed())) {
    obstacle_ = std::max(obstacle_, obstacle);
  }
}

void Yield::cover(Bytes bytes) {
  for (Bytes gap = first_gap(bytes); !gap.empty(); gap = first_gap({gap.end(), bytes.end()})) {
    covered_[gap.begin()] = gap.end();
  }
}

Bytes Yield::first_gap(Bytes bytes) const {
  const char* start = bytes.begin();
  auto stretch = covered_.upper_bound(start);
  if (stretch != covered_.begin()) {
    start = std::max(start, std::prev(stretch)->second);
  }
  for (; stretch != covered_.end() && stretch->first <= start; ++stretch) {
    start = stretch->second;
  }
  const char* end = stretch == covered_.end() ? bytes.end() : std::min(bytes.end(), stretch->first);
  return {std::min(start, end), end};
}

std::optional<Item> Yield::next() {
  if (waiting_.empty() || stopped()) {
    return std::nullopt;
  }
  current_ = waiting_.front();
  waiting_.pop_front();
  covered_.clear();
  return current_;
}

void Yield::count_touched(std::size_t size) {
  touched_ += size;
  if (touched_ > kMostResident) {
    touched_ = 0;
    for (const Bytes mapping : {input_, mapped_scratch_}) {
      madvise(const_cast<char*>(mapping.data()), mapping.size(), MADV_DONTNEED);
    }
  }
}

Summary Yield::summary() const {
  return {
      .obstacle = obstacle_,
      .input_behind_filler = static_cast<std::uint8_t>(request_.unpack && is_blind_spot(input_)),
      .has_decrypted_pdf = static_cast<std::uint8_t>(has_decrypted_pdf_)};
}

}  // namespace aid::inspector
