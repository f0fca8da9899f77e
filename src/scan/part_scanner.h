#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "scan/effort.h"
#include "scan/extent.h"

namespace aid::scan {

// Shows an engine every part of one file, in each form that it needs, and writes what it says into
// the report. Parts share a call only to pass together: any other answer is sought again without
// the neighbours, so evidence stays with the part that it came from.
class PartScanner {
 public:
  PartScanner(Report& report, std::span<const Extent> extents, ScanEngine& engine,
              capacity::Capacity& capacity, const capacity::Claimant& claimant)
      : report_(report),
        extents_(extents),
        engine_(engine),
        capacity_(capacity),
        claimant_(claimant) {}

  // `content` is the file itself.
  [[nodiscard]] Result<> run(SizedStream& content);

 private:
  // A part, or for a run of fragments maybe some of them.
  struct Item {
    std::size_t part = 0;
    Extent extent;
  };
  using Group = std::span<const Item>;

  enum class Form : std::uint8_t {
    // Each as a file of its own, which signatures for a type, an offset or a digest need. Several
    // go in a tar archive.
    kFile,
    // Behind filler, so that the bytes are searched as they are.
    kRaw,
  };

  [[nodiscard]] Result<> plan(std::size_t part);
  [[nodiscard]] bool needs_filler(std::size_t part, std::string_view head) const;
  [[nodiscard]] std::vector<Group> in_groups(Group items, Form form) const;
  [[nodiscard]] Result<> scan_in_groups(Group items, Form form);
  // The calls concern different parts. None starts after a fault.
  [[nodiscard]] Result<> side_by_side(std::size_t calls,
                                      const std::function<Result<>(std::size_t)>& call) const;
  [[nodiscard]] Result<ScanReport> scan_together(Group items, Form form);
  [[nodiscard]] Result<> narrow_down(Group group, Form form);
  [[nodiscard]] Result<> scan_windows(std::size_t index);
  [[nodiscard]] Result<> look_up_allowed();
  [[nodiscard]] Result<ScanReport> scan(SizedStream& content, const Effort& effort,
                                        std::string* digest = nullptr);
  void record(std::size_t part, ScanReport answer);

  Report& report_;
  std::span<const Extent> extents_;
  ScanEngine& engine_;
  capacity::Capacity& capacity_;
  const capacity::Claimant& claimant_;
  std::vector<Effort> efforts_ = efforts_of(report_);
  std::mutex signatures_mutex_;
  std::vector<Item> as_files_;
  std::vector<Item> as_raw_;
  // The parts in which the engine found a threat when it had them as they are.
  std::deque<bool> is_refuted_ = std::deque<bool>(report_.parts.size());
};

}  // namespace aid::scan
