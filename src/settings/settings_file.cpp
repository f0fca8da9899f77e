#include "settings/settings_file.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

#include "base/file.h"
#include "base/text.h"
#include "base/unicode.h"
#include "settings/setting_list.h"

namespace aid {
namespace {

// Takes max_attempts, and also the flag's or the variable's spelling of it.
std::optional<std::string> variable_for(std::string_view key) {
  const std::string name = to_upper(replace_all(std::string(key), "-", "_"));
  for (const std::string& candidate : {name, "AID_" + name}) {
    if (std::ranges::any_of(all_settings(), [&](const Setting& setting) {
          return candidate == setting.name || candidate == fmt::format("{}_FILE", setting.name);
        })) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::optional<std::string> text_of(const toml::node& value) {
  if (const auto* number = value.as_integer()) {
    return std::to_string(number->get());
  }
  if (const auto* flag = value.as_boolean()) {
    return flag->get() ? "true" : "false";
  }
  return value.value_exact<std::string>();
}

}  // namespace

Result<std::string> read_text_file(const std::string& path) {
  AID_LET(content, read_small_file(path));
  if (!is_utf8(content) || content.contains('\0')) {
    return fail(Fault::kInvalid, "not_utf8", "the file is not UTF-8 text: save it as UTF-8");
  }
  return std::string(without_byte_order_mark(content));
}

Result<Variables> read_settings_file(const std::string& path) {
  const auto refuse = [&](std::string_view why) {
    return fail(Fault::kInvalid, "invalid_setting", fmt::format("{}: {}", path, why));
  };
  const auto content = read_text_file(path);
  if (!content) {
    return refuse(content.error().detail);
  }
  toml::table table;
  try {
    table = toml::parse(*content);
  } catch (const toml::parse_error& error) {
    return refuse(fmt::format(
        R"(line {}, column {} is not valid TOML: write each setting once, like lease = "30s")",
        error.source().begin.line, error.source().begin.column));
  }

  Variables variables;
  for (const auto& [key, value] : table) {
    const auto name = variable_for(key.str());
    const auto text = text_of(value);
    const auto place = fmt::format("line {}: {}", key.source().begin.line, key.str());
    if (!name) {
      return refuse(place + (value.is_table() ? " is a section, and the file has none"
                                              : " is not a setting of aid"));
    }
    if (!text) {
      return refuse(place + " must be a string, a whole number, true or false");
    }
    if (!variables.emplace(*name, *text).second) {
      return refuse(place + " is set twice");
    }
  }
  return variables;
}

}  // namespace aid
