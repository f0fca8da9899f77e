#include "scan/findings.h"

#include <map>
#include <set>

#include "formats/file_names.h"
#include "scan/names.h"

namespace aid::scan {

using formats::Finding;
using formats::Findings;

std::vector<Found> findings_of(const Report& report, std::uint64_t most_pixels) {
  std::set<Found> found;
  const bool is_past_a_limit = report.is_past_a_limit();
  for (std::size_t index = 0; index < report.parts.size(); ++index) {
    const Part& part = report.parts[index];
    const bool is_a_file = index == 0 || part.is_member;
    Findings own = part.findings | Findings::when(part.pixels > most_pixels, Finding::kHugePicture);
    // Unpacking that has stopped short may have left the file without its type.
    const bool has_own_type = is_a_file && !is_clutter(part) &&
                              (!is_past_a_limit || part.media_type != "application/octet-stream");
    if (part.size > 0) {
      own |= find_in_name(is_a_file ? name_of_member(report, index) : part.name,
                          has_own_type ? part.media_type : "");
    }
    std::size_t holder = index;
    while (holder > 0 && (!report.parts[holder].is_member || report.parts[holder].name.empty())) {
      holder = report.parts[holder].parent;
    }
    for (std::size_t kind = 0; kind < formats::kFindingNames.size(); ++kind) {
      if (own.has(static_cast<Finding>(kind))) {
        found.insert({.kind = static_cast<Finding>(kind), .part = holder});
      }
    }
  }
  return {found.begin(), found.end()};
}

std::vector<std::string> path_to(const Report& report, std::size_t part) {
  std::vector<std::string> path;
  for (; part > 0; part = report.parts[part].parent) {
    if (!report.parts[part].name.empty()) {
      path.insert(path.begin(), report.parts[part].name);
    }
  }
  return path;
}

std::string name_of_member(const Report& report, std::size_t part) {
  int layers = 0;
  for (; part > 0 && report.parts[part].name.empty(); part = report.parts[part].parent) {
    ++layers;
  }
  std::string name = part == 0 ? report.name : report.parts[part].name;
  // The content of a compressed file is called what that is, without its last extension.
  for (; layers > 0; --layers) {
    const std::string extension = formats::extension_of(name);
    const std::string stem = name.substr(0, name.rfind('.'));
    if (formats::is_among(extension, " tgz tbz2 txz ")) {
      name = stem + ".tar";
    } else {
      name = formats::is_among(extension, " gz bz2 xz zst lz lz4 lzma z br ") ? stem : "";
    }
  }
  return name;
}

bool is_clutter(const Part& member) {
  const std::string name = formats::plain_name_of(member.name);
  const bool is_unknown = member.media_type == "application/octet-stream";
  return member.findings.empty() && find_in_name(name, "").empty() &&
         ((name.starts_with("._") && (is_unknown || member.media_type.contains("appledouble"))) ||
          (name == ".ds_store" && is_unknown) ||
          (name == "thumbs.db" && member.media_type.contains("cdfv2")));
}

json::Array findings_as_json(const Report& report, const std::vector<Found>& findings,
                             const json::Array& start) {
  constexpr std::size_t kMostOfAKind = 10;
  std::map<Finding, std::size_t> counts;
  json::Array items;
  for (const auto [kind, part] : findings) {
    if (++counts[kind] <= kMostOfAKind) {
      const std::vector<std::string> path = path_to(report, part);
      json::Array where = start;
      where.insert(where.end(), path.begin(), path.end());
      items.push_back(
          {{"kind", formats::kFindingNames.at(std::to_underlying(kind))}, {"where", where}});
    }
  }
  return items;
}

}  // namespace aid::scan
