#include "inspector/blind_spots.h"

#include <array>

#include "base/text.h"
#include "inspector/protocol.h"

namespace aid::inspector {
namespace {

// A test compares these lists with the table inside the installed ClamAV.
constexpr auto kIgnoredStarts = std::to_array(
    {"ID3"sv, "OggS"sv, ".RMF"sv, "\xff\xfb\x90"sv, "\0\0\1\xb3"sv, "\0\0\1\xba"sv,
     "SQLite format 3"sv, "\x37\x7f\x06"sv, "\xd9\xd5\x05\xf9"sv, "SIP-HIT"sv, "SYMC"sv});
constexpr auto kTelltales =
    std::to_array({"<html"sv, "<head"sv, "<img"sv, "<script"sv, "<object"sv, "<iframe"sv,
                   "<table"sv, "href"sv, "<%@"sv, "/rgb\nid"sv});

}  // namespace

bool is_blind_spot(Bytes bytes) {
  const std::string head = to_lower(slice(bytes, 0, kFillerSize));
  return std::ranges::any_of(kIgnoredStarts,
                             [&](Bytes start) { return bytes.starts_with(start); }) ||
         std::ranges::any_of(kTelltales, [&](Bytes telltale) { return head.contains(telltale); });
}

}  // namespace aid::inspector
