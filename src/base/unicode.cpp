#include "base/unicode.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "base/text.h"

namespace aid {
namespace {

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): the options are flags.
const auto kNfc = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE);
const auto kCaseless = static_cast<utf8proc_option_t>(kNfc | UTF8PROC_CASEFOLD);
// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

std::optional<std::vector<utf8proc_int32_t>> code_points(std::string_view text) {
  std::vector<utf8proc_int32_t> points;
  while (!text.empty()) {
    const auto used = utf8proc_iterate(bytes_of(text), std::ssize(text), &points.emplace_back());
    if (used <= 0) {
      return std::nullopt;
    }
    text.remove_prefix(used);
  }
  return points;
}

bool continues_a_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80;
}

std::string_view tidy_form(utf8proc_int32_t point, std::string_view written) {
  constexpr utf8proc_int32_t kFirstLigature = 0xfb00;
  constexpr auto kLigatures = std::to_array<std::string_view>({"ff", "fi", "fl", "ffi", "ffl"});
  if (point >= kFirstLigature && point < kFirstLigature + std::ssize(kLigatures)) {
    return kLigatures.at(point - kFirstLigature);
  }
  switch (utf8proc_category(point)) {
    case UTF8PROC_CATEGORY_ZS:
      return " ";
    case UTF8PROC_CATEGORY_ZL:
    case UTF8PROC_CATEGORY_ZP:
      return "\n";
    case UTF8PROC_CATEGORY_CC:
      if (point == '\r') {
        return "\n";
      }
      return point == '\n' || point == '\t' || point == '\f' ? written : " ";
    default:
      // A byte order mark and a soft hyphen show nothing.
      return point == 0xfeff || point == 0xad ? "" : written;
  }
}

std::optional<std::string> to_nfc(std::string_view text, utf8proc_option_t options = kNfc) {
  utf8proc_uint8_t* composed = nullptr;
  const auto size = utf8proc_map(bytes_of(text), std::ssize(text), &composed, options);
  const std::unique_ptr<void, void (*)(void*)> owner(composed, std::free);
  if (size < 0) {
    return std::nullopt;
  }
  return std::string(composed, composed + size);
}

}  // namespace

Result<std::string> normalize_label(std::string_view text, std::size_t most_characters) {
  const auto refuse = [](std::string why) {
    return fail(Fault::kInvalid, "invalid_name", std::move(why));
  };
  if (trim(text).empty()) {
    return refuse("is empty");
  }
  auto composed = to_nfc(text);
  const auto points = composed ? code_points(*composed) : std::nullopt;
  if (!composed || !points) {
    return refuse("is not valid UTF-8");
  }
  if (points->size() > most_characters) {
    return refuse(fmt::format("is longer than {} characters", most_characters));
  }
  if (std::ranges::any_of(*points, [](utf8proc_int32_t point) {
        return utf8proc_category(point) == UTF8PROC_CATEGORY_CC;
      })) {
    return refuse("holds a control character");
  }
  return std::move(*composed);
}

bool is_utf8(std::string_view text) {
  return code_points(text).has_value();
}

std::string tidy_text(std::string_view bytes) {
  // Ordering a run of marks takes time by its square, and no writing needs more.
  constexpr int kMostMarksInARow = 30;
  std::string text;
  for (int marks = 0; !bytes.empty();) {
    bytes.remove_prefix(bytes.starts_with("\r\n") ? 1 : 0);
    utf8proc_int32_t point = 0;
    const auto used = utf8proc_iterate(bytes_of(bytes), std::ssize(bytes), &point);
    const std::string_view form = used > 0 ? tidy_form(point, bytes.substr(0, used)) : "\uFFFD";
    if (!form.empty()) {
      marks = used > 0 && utf8proc_category(point) == UTF8PROC_CATEGORY_MN ? marks + 1 : 0;
    }
    text += marks <= kMostMarksInARow ? form : "";
    bytes.remove_prefix(std::max<std::ptrdiff_t>(used, 1));
  }
  return to_nfc(text).value_or("");
}

std::string name_key(std::string_view name) {
  return to_nfc(trim(tidy_text(name)), kCaseless).value_or("");
}

std::size_t character_start(std::string_view text, std::size_t offset) {
  while (offset > 0 && offset < text.size() && continues_a_character(text[offset])) {
    --offset;
  }
  return std::min(offset, text.size());
}

std::size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_a_character);
}

}  // namespace aid
