#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "scan/report.h"

// Pure functions of a report, which say what the file holds.
namespace aid::scan {

struct Found {
  formats::Finding kind{};
  // The file itself or a member. What a piece of a document holds counts as the document's.
  std::size_t part = 0;

  auto operator<=>(const Found&) const = default;
};

// In the order of the kinds, and then of the parts.
[[nodiscard]] std::vector<Found> findings_of(const Report& report, std::uint64_t most_pixels);

// The names that lead from the file to a part. Empty for the file itself.
[[nodiscard]] std::vector<std::string> path_to(const Report& report, std::size_t part);
// What the file or a member is called once it is unpacked. Empty if it has no name then.
[[nodiscard]] std::string name_of_member(const Report& report, std::size_t part);
// Whether a Mac or Windows has put this member beside the user's files.
[[nodiscard]] bool is_clutter(const Part& member);

// The first few of each kind. Each `where` starts with `start`.
[[nodiscard]] json::Array findings_as_json(const Report& report, const std::vector<Found>& findings,
                                           const json::Array& start = {});

}  // namespace aid::scan
