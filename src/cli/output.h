#pragma once

#include <fmt/core.h>

#include <string_view>

#include "base/json.h"
#include "base/result.h"

namespace aid::cli {

inline void print_json(const json::Object& object) {
  fmt::print("{}\n", json::serialize(object));
}

// For a command that has printed what it found. The program ends with status 3.
[[nodiscard]] inline std::unexpected<Error> found_something() {
  return fail(Fault::kConflict, "found_something");
}

// The layers below know no flags, so a command adds them to the fault with this `code`. The braces
// in `wording` stand for its detail.
template <typename T>
void reword(Result<T>& result, std::string_view code, fmt::format_string<std::string&> wording) {
  if (!result && result.error().code == code) {
    result.error().detail = fmt::format(wording, result.error().detail);
  }
}

}  // namespace aid::cli
