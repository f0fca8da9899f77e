#include "extractor/plain_text.h"

#include <iconv.h>
#include <uchardet.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <memory>

#include "base/text.h"

namespace aid::extractor {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kReplacement = "\uFFFD";
constexpr std::string_view kWestern = "WINDOWS-1252";

constexpr auto kByteOrderMarks = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\xff\xfe\0\0"sv, "UTF-32LE"},
    {"\0\0\xfe\xff"sv, "UTF-32BE"},
    {"\xff\xfe", "UTF-16LE"},
    {"\xfe\xff", "UTF-16BE"},
    {"\xef\xbb\xbf", "UTF-8"},
});

// What the detector can answer. Windows writes supersets of some under their names.
constexpr std::string_view kEncodings =
    "UTF-8 UTF-16LE UTF-16BE UTF-32LE UTF-32BE WINDOWS-1250 WINDOWS-1251 WINDOWS-1252 "
    "WINDOWS-1253 WINDOWS-1255 WINDOWS-1256 WINDOWS-1257 WINDOWS-1258 ISO-8859-1=WINDOWS-1252 "
    "ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-5 ISO-8859-6 ISO-8859-7 ISO-8859-8 "
    "ISO-8859-9=WINDOWS-1254 ISO-8859-10 ISO-8859-11 ISO-8859-13 ISO-8859-15 ISO-8859-16 KOI8-R "
    "IBM852 IBM855 IBM866 MAC-CYRILLIC MAC-CENTRALEUROPE TIS-620 SHIFT_JIS=CP932 EUC-JP "
    "ISO-2022-JP GB18030 BIG5 EUC-KR=UHC UHC";

using Converter = std::unique_ptr<void, int (*)(iconv_t)>;

std::map<std::string_view, Converter>& converters() {
  static std::map<std::string_view, Converter> by_encoding;
  return by_encoding;
}

struct Decoded {
  std::string text;
  std::size_t errors = 0;
};

Decoded decode(std::string_view bytes, std::string_view encoding) {
  iconv_t converter = converters().at(converters().contains(encoding) ? encoding : kWestern).get();
  const std::size_t unit = encoding.starts_with("UTF-16") ? 2 : 1;
  std::string input(bytes);
  Decoded decoded{.text = std::string(bytes.size() * 3 + kReplacement.size(), '\0')};
  char* from = input.data();
  char* to = decoded.text.data();
  std::size_t left = input.size();
  std::size_t room = decoded.text.size();
  while (iconv(converter, &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ &&
         room >= kReplacement.size()) {
    const std::size_t skipped = std::min(left, encoding.starts_with("UTF-32") ? 4 : unit);
    to += kReplacement.copy(to, kReplacement.size());
    room -= kReplacement.size();
    from += skipped;
    left -= skipped;
    ++decoded.errors;
  }
  // The converters for Hebrew and Vietnamese hold a letter back, in case a mark follows it.
  iconv(converter, nullptr, nullptr, &to, &room);
  decoded.text.resize(decoded.text.size() - room);
  return decoded;
}

// Without a mark, it shows by the zero bytes of its Latin letters. Empty if it is not UTF-16.
std::string_view unmarked_utf16(std::string_view bytes) {
  const std::size_t units = std::min<std::size_t>(bytes.size() / 2, 2048);
  std::array<std::size_t, 2> letters{};
  for (std::size_t i = 0; i < units; ++i) {
    for (std::size_t high = 0; high < 2; ++high) {
      const auto low = static_cast<unsigned char>(bytes[2 * i + 1 - high]);
      letters.at(high) += bytes[2 * i + high] == 0 && (low >= ' ' || low == '\n') ? 1 : 0;
    }
  }
  if (units < 2 || std::max(letters[0], letters[1]) * 4 < units * 3) {
    return "";
  }
  return letters[0] > letters[1] ? "UTF-16BE" : "UTF-16LE";
}

std::string decode_by_guess(std::string_view bytes) {
  Decoded as_utf8 = decode(bytes, "UTF-8");
  const auto sequences = static_cast<std::size_t>(
      std::ranges::count_if(as_utf8.text, [](unsigned char byte) { return byte >= 0xc0; }));
  // A few bad bytes among many good sequences are damage, and not another encoding.
  if (as_utf8.errors * 4 <= sequences && !bytes.contains("\x1b$B")) {
    return std::move(as_utf8.text);
  }
  const std::unique_ptr<uchardet, void (*)(uchardet_t)> detector(uchardet_new(), uchardet_delete);
  uchardet_handle_data(detector.get(), bytes.data(), bytes.size());
  uchardet_data_end(detector.get());
  const std::string_view guess = uchardet_get_charset(detector.get());
  return decode(bytes, guess == "UTF-8" ? kWestern : guess).text;
}

}  // namespace

void prepare_plain_text() {
  for (const std::string_view entry : split(kEncodings, ' ')) {
    const auto [name, superset] = cut(entry, '=');
    iconv_t converter =
        iconv_open("UTF-8", std::string(superset.empty() ? name : superset).c_str());
    if (reinterpret_cast<std::intptr_t>(converter) != -1) {
      converters().emplace(name, Converter(converter, iconv_close));
    }
  }
}

void extract_plain_text(std::string_view file, bool is_known_text, Extraction& extraction) {
  // No encoding takes more than four bytes for one of UTF-8.
  const std::string_view bytes = file.substr(0, 4 * (kMostText + 2));
  const auto* mark = std::ranges::find_if(
      kByteOrderMarks, [&](const auto& known) { return bytes.starts_with(known.first); });
  if (mark != kByteOrderMarks.end()) {
    extraction.add(decode(bytes.substr(mark->first.size()), mark->second).text);
  } else if (const std::string_view encoding = unmarked_utf16(bytes); !encoding.empty()) {
    extraction.add(decode(bytes, encoding).text);
  } else if (is_known_text) {
    extraction.add(decode_by_guess(bytes));
  } else {
    extraction.summary.obstacle = Obstacle::kUnsupportedType;
  }
}

}  // namespace aid::extractor
