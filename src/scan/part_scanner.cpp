#include "scan/part_scanner.h"

#include <algorithm>
#include <atomic>
#include <map>

#include "contracts/tar.h"
#include "scan/blind_spots.h"
#include "scan/windows.h"
#include "scan/witnessed_stream.h"
#include "threads/concurrently.h"

namespace aid::scan {
namespace {

using formats::kFragmentTrailer;

constexpr std::size_t kMostInArchive = 200;

// An engine searches a tar archive and then each member again. Only for files this small is that
// cheaper than a call each.
std::uint64_t largest_in_archive(const ScanEngine& engine) {
  return engine.answers_slowly() ? kMiB : 4 * kKiB;
}

std::string filler() {
  std::string zeros(kHeadSize, '\0');
  return zeros;
}

// A run of fragments, cut between two of them near its middle. Empty if it holds only one.
Result<std::vector<Extent>> halves_of(Extent run) {
  for (std::uint64_t end = run.size; end >= kFragmentTrailer;) {
    AID_LET(trailer, run.slice(end - kFragmentTrailer, kFragmentTrailer).read());
    std::uint64_t size = 0;
    for (const char byte : std::string(trailer.rbegin(), trailer.rend())) {
      size = size << 8U | static_cast<unsigned char>(byte);
    }
    const std::uint64_t start = end - std::min(end, size + kFragmentTrailer);
    if (start <= run.size / 2) {
      const std::uint64_t cut = start > 0 ? start : end;
      return cut < run.size ? std::vector{run.slice(0, cut), run.slice(cut)}
                            : std::vector<Extent>();
    }
    end = start;
  }
  return {};
}

}  // namespace

Result<> PartScanner::run(SizedStream& content) {
  // The file goes first. ClamAV remembers the members that it has found clean, which makes their
  // own scans cheap. The other way round it would skip the signatures that name their container.
  AID_LET(of_file, scan(content, efforts_.front(), &report_.parts.front().sha256));
  is_refuted_.front() = of_file.verdict == Verdict::kMalicious;
  record(0, std::move(of_file));

  // Parts that share their place have the same bytes, and are shown once.
  std::map<Extent, std::size_t> originals;
  std::vector<std::size_t> shown;
  for (std::size_t part = 0; part < extents_.size(); ++part) {
    if (extents_[part].size > 0 && originals.try_emplace(extents_[part], part).second) {
      AID_TRY(plan(part));
      shown.push_back(part);
    }
  }
  std::ranges::partition(
      as_files_, [&](const Item& item) { return item.extent.size > largest_in_archive(engine_); });
  Result<> scanned = scan_in_groups(as_files_, Form::kFile);
  scanned = scanned ? scan_in_groups(as_raw_, Form::kRaw) : scanned;
  scanned = scanned
                ? side_by_side(shown.size(), [&](std::size_t i) { return scan_windows(shown[i]); })
                : scanned;
  for (std::size_t part = 0; part < extents_.size(); ++part) {
    if (const auto original = originals.find(extents_[part]);
        original != originals.end() && original->second != part) {
      report_.parts[part].threat = report_.parts[original->second].threat;
      is_refuted_[part] = is_refuted_[original->second];
    }
  }
  AID_TRY(look_up_allowed());
  return scanned;
}

Result<> PartScanner::plan(std::size_t part) {
  const Item item{.part = part, .extent = extents_[part]};
  const bool is_fragments = report_.parts[part].is_fragments;
  AID_LET(head, item.extent.slice(0, kHeadSize).read());
  report_.parts[part].is_text = !is_fragments && is_text(head);
  if (part > 0 && !is_fragments) {
    as_files_.push_back(item);
  }
  // If it is too large for filler in front, its windows stand in.
  if (needs_filler(part, head) && item.extent.size + kHeadSize <= engine_.largest_content()) {
    as_raw_.push_back(item);
  }
  return {};
}

bool PartScanner::needs_filler(std::size_t part, std::string_view head) const {
  return report_.parts[part].is_fragments || (engine_.skips_some_types() && skips_raw_bytes(head));
}

std::vector<PartScanner::Group> PartScanner::in_groups(Group items, Form form) const {
  std::vector<Group> groups;
  // An engine counts what it finds inside against its limits too.
  const std::uint64_t room = std::min(16 * kMiB, engine_.largest_content() / 2);
  while (!items.empty()) {
    std::size_t count = 0;
    std::uint64_t filled = kHeadSize;
    const auto has_room_for = [&](const Item& item) {
      filled += item.extent.size + (form == Form::kFile ? 2 * kTarBlock : 0);
      return filled <= room &&
             (form == Form::kRaw ||
              (item.extent.size <= largest_in_archive(engine_) && count < kMostInArchive));
    };
    while (count < items.size() && has_room_for(items[count])) {
      ++count;
    }
    const bool is_worth_an_archive = count >= engine_.fewest_parts_for_an_archive();
    count = count > 0 && (form == Form::kRaw || is_worth_an_archive) ? count : 1;
    groups.push_back(items.first(count));
    items = items.subspan(count);
  }
  return groups;
}

Result<> PartScanner::scan_in_groups(Group items, Form form) {
  const std::vector<Group> groups = in_groups(items, form);
  return side_by_side(groups.size(), [&](std::size_t i) { return narrow_down(groups[i], form); });
}

Result<> PartScanner::side_by_side(std::size_t calls,
                                   const std::function<Result<>(std::size_t)>& call) const {
  const capacity::Limits& limits = capacity_.limits;
  const std::size_t most =
      limits.scans_use_cores ? std::min(limits.cores, limits.scans) : limits.scans / 2;
  const bool is_quick =
      efforts_.front().length() == capacity::Length::kShort && !engine_.answers_slowly();
  const std::size_t width = is_quick ? 1 : most;
  std::vector<std::size_t> places(calls);
  std::ranges::generate(places, [next = std::size_t{0}]() mutable { return next++; });
  std::atomic<bool> has_failed = false;
  const auto results = map_concurrently<std::size_t>(
      places, std::max<std::size_t>(width, 1), [&](std::size_t place) {
        Result<> result = has_failed ? Result<>() : call(place);
        if (!result) {
          has_failed = true;
        }
        return result;
      });
  for (const Result<>& result : results) {
    AID_TRY(result);
  }
  return {};
}

Result<ScanReport> PartScanner::scan_together(Group items, Form form) {
  const bool is_archive = form == Form::kFile && items.size() > 1;
  JoinedStream content;
  content.add(form == Form::kRaw ? filler() : "");
  Effort effort;
  for (const Item& item : items) {
    effort += form == Form::kFile ? efforts_[item.part] : Effort::of_plain(item.extent.size);
    content.add(is_archive ? tar_header(item.extent.size) : "");
    content.add(item.extent);
    content.add(is_archive ? tar_padding(item.extent.size) : "");
  }
  content.add(is_archive ? tar_trailer(0) : "");
  effort.largest_part = std::max(effort.largest_part, content.size());
  return scan(content, effort);
}

Result<> PartScanner::narrow_down(Group group, Form form) {
  std::vector<std::vector<Item>> open{{group.begin(), group.end()}};
  while (!open.empty()) {
    std::vector<Item> items = std::move(open.back());
    open.pop_back();
    std::erase_if(items,
                  [&](const Item& item) { return report_.parts[item.part].threat.has_value(); });
    if (items.empty()) {
      continue;
    }
    AID_LET(answer, scan_together(items, form));
    if (answer.verdict == Verdict::kClean) {
      continue;
    }
    if (items.size() > 1) {
      const auto middle = items.begin() + std::ssize(items) / 2;
      open.emplace_back(middle, items.end());
      open.emplace_back(items.begin(), middle);
      continue;
    }
    const auto [part, extent] = items.front();
    AID_LET(halves, report_.parts[part].is_fragments ? halves_of(extent) : std::vector<Extent>());
    for (const Extent& half : halves) {
      open.push_back({{.part = part, .extent = half}});
    }
    if (halves.empty()) {
      is_refuted_[part] = form == Form::kFile && answer.verdict == Verdict::kMalicious;
      record(part, std::move(answer));
    }
  }
  return {};
}

Result<> PartScanner::scan_windows(std::size_t index) {
  Part& part = report_.parts[index];
  const Extent extent = extents_[index];
  const bool is_too_large_for_filler = extent.size + kHeadSize > engine_.largest_content();
  const bool needs_windows = engine_.has_silent_limits() && extent.size > kLargestNormalised;
  if (part.threat || (!is_too_large_for_filler && !needs_windows)) {
    return {};
  }
  // A window is a piece of a file, so an engine may well find it broken, or unreadable. The part
  // as a whole has shown whether it is.
  const OnWindow search = [&](SizedStream& window) -> Result<bool> {
    Effort effort = Effort::of_plain(window.size());
    effort.largest_picture = efforts_[index].largest_picture;
    AID_LET(answer, scan(window, effort));
    if (answer.reason == "refused_by_scanner" ||
        (answer.threat && !answer.threat->starts_with("Heuristics."))) {
      record(index, std::move(answer));
    }
    return !part.threat;
  };
  AID_LET(head, extent.slice(0, kHeadSize).read());
  const bool is_raw = needs_filler(index, head);
  const std::uint64_t largest = std::min(
      engine_.largest_content(), needs_windows ? kLargestForPatterns : engine_.largest_content());
  if ((is_raw && is_too_large_for_filler) || (needs_windows && extent.size > kLargestForPatterns)) {
    // Its own head makes each window of its type, for which a pattern may be meant.
    const bool keeps_type = !is_raw && part.opening != Opening::kArchive;
    AID_TRY(for_each_raw_window(extent, keeps_type ? head : filler(), largest, search));
  }
  // ClamAV looks for HTML all through a GIF.
  const bool may_be_html = is_html(head) || head.starts_with("GIF");
  if (needs_windows && !part.is_fragments && part.opening != Opening::kArchive && !part.threat &&
      (part.is_text || may_be_html)) {
    AID_TRY(for_each_text_window(extent, may_be_html, search));
  }
  return {};
}

// An engine lets a listed file pass with all that it holds, but cannot know it behind filler or
// from one of its members.
Result<> PartScanner::look_up_allowed() {
  std::vector<bool> is_concerned(report_.parts.size());
  for (std::size_t index = report_.parts.size(); index-- > 0;) {
    Part& part = report_.parts[index];
    if (!part.threat && !is_concerned[index]) {
      continue;
    }
    is_concerned[part.parent] = true;
    if (!part.is_fragments && !is_refuted_[index]) {
      JoinedStream content(extents_[index]);
      AID_LET(is_allowed, engine_.allows(content));
      part.is_allowed = is_allowed;
    }
  }
  return {};
}

Result<ScanReport> PartScanner::scan(SizedStream& content, const Effort& effort,
                                     std::string* digest) {
  capacity::Allowance memory(capacity_.memory, claimant_);
  capacity::Turn at_scanner(capacity_.scanner, claimant_);
  capacity::Turn on_core(capacity_.cores, claimant_);
  if (capacity_.limits.scans > 0) {
    AID_TRY(memory.take(effort.memory()));
    AID_TRY(at_scanner.take(effort.length()));
  }
  if (capacity_.limits.scans_use_cores) {
    AID_TRY(on_core.take(effort.length()));
  }
  WitnessedStream witnessed(content, claimant_, digest != nullptr);
  AID_LET(answer, engine_.scan(witnessed, claimant_.deadline));
  if ((answer.verdict == Verdict::kClean || answer.stopped_at != StoppedAt::kOther) &&
      !witnessed.has_ended()) {
    return fail(Fault::kInternal, "scan_incomplete", "the engine did not read to the end");
  }
  if (digest != nullptr) {
    *digest = witnessed.digest();
  }
  const std::lock_guard lock(signatures_mutex_);
  if (!report_.signatures || answer.verdict != Verdict::kClean) {
    report_.signatures = answer.signatures ? answer.signatures : report_.signatures;
  }
  return std::move(answer);
}

void PartScanner::record(std::size_t part, ScanReport answer) {
  if (answer.verdict == Verdict::kMalicious) {
    report_.parts[part].threat = answer.threat.value_or("");
  } else if (answer.verdict == Verdict::kUnscannable) {
    report_.parts[part].alerts.push_back(std::move(answer));
  }
}

}  // namespace aid::scan
