#include "documents/viewing.h"

#include <algorithm>
#include <array>
#include <utility>

namespace aid::documents {
namespace {

constexpr std::string_view kPlainText = "text/plain; charset=utf-8";

constexpr auto kShownAsDetected = std::to_array<std::string_view>(
    {"image/png",  "image/apng", "image/jpeg", "image/gif",
     "image/webp", "image/avif", "image/bmp",  "image/tiff",
     "image/heic", "image/heif", "image/jxl",  "image/vnd.microsoft.icon",
     "audio/mpeg", "audio/mp4",  "audio/ogg",  "audio/flac",
     "video/mp4",  "video/webm", "video/ogg",  "video/quicktime",
     "video/3gpp"});

// Browsers know these by other names than the detector does.
constexpr auto kShownAsAnother = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"image/x-ms-bmp", "image/bmp"},
    {"audio/x-wav", "audio/wav"},
    {"audio/x-m4a", "audio/mp4"},
    {"audio/x-hx-aac-adts", "audio/aac"},
    {"video/x-m4v", "video/mp4"},
    {"video/x-matroska", "video/webm"},
    {"application/json", kPlainText},
    {"application/x-ndjson", kPlainText},
    {"application/javascript", kPlainText},
    {"application/csv", kPlainText},
});

// These are text only in how they are stored.
constexpr auto kMarkup = std::to_array<std::string_view>({"text/html", "text/xml", "text/rtf"});

}  // namespace

std::optional<std::string_view> type_for_viewing(std::string_view media_type,
                                                 bool may_hold_script) {
  if (media_type == "application/pdf") {
    // A browser's PDF viewer runs scripts whatever the page's policy says.
    return may_hold_script ? std::nullopt : std::optional<std::string_view>("application/pdf");
  }
  if (const auto* same = std::ranges::find(kShownAsDetected, media_type);
      same != kShownAsDetected.end()) {
    return *same;
  }
  for (const auto& [detected, shown] : kShownAsAnother) {
    if (detected == media_type) {
      return shown;
    }
  }
  // The detector takes many an ordinary text for some programming language.
  const bool is_text =
      media_type.starts_with("text/") && std::ranges::count(kMarkup, media_type) == 0;
  return is_text ? std::optional(kPlainText) : std::nullopt;
}

}  // namespace aid::documents
