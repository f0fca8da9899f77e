#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>
#include <utility>

namespace aid {

// What a caller can do about a fault. Outcomes, such as a lost lease, are values and not faults.
enum class Fault : std::uint8_t {
  kUnavailable,     // Nothing happened. Trying again may work.
  kOutcomeUnknown,  // It may or may not have happened. Repeat the call unchanged.
  kTimeout,
  kCrashed,  // The thing that was given the input died under it.
  kNoSpace,
  kNotFound,
  kConflict,
  kInvalid,  // Bad input or configuration. Trying again cannot work.
  kDenied,
  kInternal,
};

struct Error {
  Fault fault = Fault::kInternal;
  // A string literal in snake_case: the category that is stored and that programs match on.
  std::string_view code;
  // For people. Never a file name, file content or a secret, because it is logged.
  std::string detail;

  [[nodiscard]] bool is_transient() const {
    return fault == Fault::kUnavailable || fault == Fault::kOutcomeUnknown ||
           fault == Fault::kTimeout || fault == Fault::kNoSpace;
  }
};

template <typename T = void>
using Result = std::expected<T, Error>;

[[nodiscard]] inline std::unexpected<Error> fail(Fault fault, std::string_view code,
                                                 std::string detail = {}) {
  return std::unexpected(Error{.fault = fault, .code = code, .detail = std::move(detail)});
}

}  // namespace aid

// Returns the error of a failed Result from the calling function.
#define AID_TRY(expression)                               \
  if (const auto& aid_tried = (expression); !aid_tried) { \
    return std::unexpected(aid_tried.error());            \
  }                                                       \
  static_assert(true)

// The same, and declares `name` as the value of a successful one.
#define AID_LET(name, expression)                             \
  auto name##_result = (expression);                          \
  if (!name##_result) {                                       \
    return std::unexpected(std::move(name##_result).error()); \
  }                                                           \
  auto& name = *name##_result  // NOLINT(bugprone-macro-parentheses): it is a declaration.
