#include "scan/blind_spots.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace aid::scan {
namespace {

using namespace std::string_view_literals;

// A test compares these lists with the table inside the installed ClamAV.
constexpr auto kIgnoredStarts = std::to_array(
    {"ID3"sv, "OggS"sv, ".RMF"sv, "\xff\xfb\x90"sv, "\0\0\1\xb3"sv, "\0\0\1\xba"sv,
     "SQLite format 3"sv, "\x37\x7f\x06"sv, "\xd9\xd5\x05\xf9"sv, "SIP-HIT"sv, "SYMC"sv});
constexpr auto kHtmlTags = std::to_array(
    {"<html"sv, "<head"sv, "<img"sv, "<script"sv, "<object"sv, "<iframe"sv, "<table"sv, "<%@"sv});
// These settle the type, whatever follows.
constexpr auto kSearchedStarts =
    std::to_array({"%PDF-"sv, "PK\3\4"sv, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"sv, "\x1f\x8b"sv,
                   "\x89PNG"sv, "\xff\xd8\xff"sv, "MZ"sv, "\177ELF"sv, "{\\rtf"sv});

bool starts_with_one_of(std::span<const std::string_view> starts, std::string_view head) {
  return std::ranges::any_of(starts, [&](auto start) { return head.starts_with(start); });
}

}  // namespace

bool is_html(std::string_view head) {
  if (starts_with_one_of(kSearchedStarts, head)) {
    return false;
  }
  const std::string lower = to_lower(head);
  return std::ranges::any_of(kHtmlTags, [&](auto tag) { return lower.contains(tag); }) ||
         lower.find("href", lower.find("<a ")) != std::string::npos;
}

bool is_text(std::string_view head) {
  // UTF-16 has zeros, and after its byte order mark any byte at all.
  constexpr std::string_view kControlsInText = "\0\a\b\t\n\v\f\r\x1b"sv;
  constexpr std::size_t kJudged = 1024;
  const auto controls = std::ranges::count_if(head.substr(0, kJudged), [&](char c) {
    return static_cast<unsigned char>(c) < ' ' && !kControlsInText.contains(c);
  });
  // Random bytes have 90 of them.
  constexpr std::ptrdiff_t kMostStrayControls = 32;
  return head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff") ||
         (!starts_with_one_of(kSearchedStarts, head) && controls <= kMostStrayControls);
}

bool skips_raw_bytes(std::string_view head) {
  constexpr std::size_t kLongestIgnored = 5;
  return head.size() <= kLongestIgnored || starts_with_one_of(kIgnoredStarts, head) ||
         is_html(head) || head.contains("/RGB\nID\n");
}

}  // namespace aid::scan
