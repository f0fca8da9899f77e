#include "base/unicode.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "base/text.h"

namespace aid {
namespace {

// NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): the options are flags.
const auto kNfc = static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE);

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

std::optional<std::string> to_nfc(std::string_view text) {
  utf8proc_uint8_t* composed = nullptr;
  const auto size = utf8proc_map(bytes_of(text), std::ssize(text), &composed, kNfc);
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

}  // namespace aid
