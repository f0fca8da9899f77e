#include "api/whole_file.h"

#include <fmt/core.h>

#include <array>
#include <set>

#include "api/problems.h"
#include "base/json.h"
#include "base/text.h"

namespace aid::api {
namespace {

using Size = std::optional<std::uint64_t>;

bool is_other_size(std::string_view value, Size size) {
  const auto declared = parse_unsigned(value);
  return size && declared && *declared != *size;
}

// Anything but "bytes 0-LAST/SIZE". Clients also write "bytes=", or no unit.
bool is_partial_range(std::string_view value, Size size) {
  if (value.starts_with("bytes")) {
    value.remove_prefix(std::string_view("bytes").size());
  }
  const auto [span, length] = cut(trim(value.starts_with('=') ? value.substr(1) : value), '/');
  const auto total = parse_unsigned(length);
  return !total || is_other_size(length, size) ||
         (*total > 0 && span != fmt::format("0-{}", *total - 1));
}

bool is_past_the_start(std::string_view value, Size /*size*/) {
  return parse_unsigned(value) != 0;
}

bool counts_several(std::string_view value, Size /*size*/) {
  return parse_unsigned(value) > 1;
}

bool member_counts_several(std::string_view value, std::string_view name) {
  return json::integer_at(json::parse_object(value).value_or(json::Object()), name) > 1;
}

bool is_always(std::string_view /*value*/, Size /*size*/) {
  return true;
}

struct Marker {
  std::string_view name;
  // The value is in lower case.
  bool (*marks_a_piece)(std::string_view value, Size size);
  // A name that an application may have its own use for counts only beside this one.
  std::string_view beside;
};

constexpr auto kMarkers = std::to_array<Marker>({
    {"Content-Range", is_partial_range},
    {"X-Content-Range", is_partial_range},
    // tus, FilePond, and the IETF's resumable uploads, which Apple's clients announce unasked.
    {"Upload-Offset", is_past_the_start},
    {"Upload-Length", is_other_size},
    {"Upload-Defer-Length", is_always},
    {"Upload-Concat", is_always},
    {"Upload-Complete", [](std::string_view value, Size) { return value != "?1"; }},
    {"Upload-Incomplete", [](std::string_view value, Size) { return value != "?0"; }},
    // The clients of Google Cloud Storage, S3, Azure Blob Storage and ownCloud.
    {"X-Goog-Upload-Command",
     [](std::string_view value, Size) { return !value.contains("finalize"); }},
    {"X-Goog-Upload-Offset", is_past_the_start},
    {"X-Upload-Content-Length", is_other_size},
    {"uploadType", [](std::string_view value, Size) { return value == "resumable"; }},
    {"partNumber", is_always, "uploadid"},
    {"comp",
     [](std::string_view value, Size) {
       return value == "block" || value == "blocklist" || value == "appendblock";
     }},
    {"OC-Chunked", is_always},
    {"OC-Total-Length", is_other_size},
    // Dropzone, Resumable.js, Flow.js, Fine Uploader, Plupload and ng-file-upload.
    {"dztotalchunkcount", counts_several},
    {"resumableTotalChunks", counts_several},
    {"flowTotalChunks", counts_several},
    {"qqtotalparts", counts_several},
    {"chunks", counts_several, "chunk"},
    {"_totalSize", is_other_size, "_chunknumber"},
    // Kendo UI and DevExtreme.
    {"metadata",
     [](std::string_view value, Size) { return member_counts_several(value, "totalchunks"); }},
    {"chunkMetadata",
     [](std::string_view value, Size) { return member_counts_several(value, "totalcount"); }},
    // Smaller widgets, and uploaders that applications write themselves.
    {"totalChunks", counts_several},
    {"total_chunks", counts_several},
    {"totalChunk", counts_several},
    {"total-chunk", counts_several},
    {"chunkCount", counts_several, "chunkindex"},
    {"X-Total-Chunks", counts_several},
    {"X-Chunk-Count", counts_several},
    {"Uploader-Chunks-Total", counts_several},
});

}  // namespace

void WholeFileCheck::note(std::string_view name, std::string_view value) {
  static const auto kKnown = [] {
    std::set<std::string> names;
    for (const Marker& marker : kMarkers) {
      names.insert({to_lower(marker.name), std::string(marker.beside)});
    }
    return names;
  }();
  if (std::string lower = to_lower(name); kKnown.contains(lower) && !trim(value).empty()) {
    noted_[std::move(lower)] = to_lower(trim(value));
  }
}

Result<> WholeFileCheck::require_whole(std::optional<std::uint64_t> size) const {
  if (noted_.empty()) {
    return {};
  }
  for (const Marker& marker : kMarkers) {
    const auto found = noted_.find(to_lower(marker.name));
    if (found != noted_.end() && (marker.beside.empty() || noted_.contains(marker.beside)) &&
        marker.marks_a_piece(found->second, size)) {
      return refuse("partial_upload",
                    fmt::format("By its {}, this request does not hold the whole file. Turn "
                                "chunking off, and send the file in one request.",
                                marker.name));
    }
  }
  return {};
}

}  // namespace aid::api
