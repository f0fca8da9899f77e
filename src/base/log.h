#pragma once

#include <concepts>
#include <initializer_list>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "base/result.h"

// One JSON object a line, on standard error. Callable from any thread.
// Never pass a file name, file content, a message body or a secret.
namespace aid::log {

class Field {
 public:
  Field(std::string_view name, std::string_view text);
  // Writes "category" and "detail".
  Field(const Error& error);  // NOLINT(google-explicit-constructor): it reads as one more field.

  // Several fields as one, for those that many lines share.
  [[nodiscard]] static Field group(std::initializer_list<Field> fields);

  template <typename Tag>
  Field(std::string_view name, const Id<Tag>& id) : Field(name, id.text()) {}

  template <std::integral Number>
  Field(std::string_view name, Number number) {
    add(name, std::to_string(number));
  }

  [[nodiscard]] std::string_view json() const { return json_; }

 private:
  Field() = default;

  void add(std::string_view name, std::string_view json_value);

  std::string json_;
};

using Fields = std::initializer_list<Field>;

// Call before any thread starts. `level` is debug, info, warning or error.
void configure(std::string_view process, std::string_view level);

void debug(std::string_view event, Fields fields = {});
void info(std::string_view event, Fields fields = {});
void warning(std::string_view event, Fields fields = {});
void error(std::string_view event, Fields fields = {});
// A warning that no level silences.
void always(std::string_view event, Fields fields = {});

}  // namespace aid::log

namespace aid {

[[noreturn]] void stop_on_bug(std::string_view invariant);

// Stops the process on a broken invariant. Nothing that a tenant sends may be able to break one.
inline void ensure(bool holds, std::string_view invariant) {
  if (!holds) {
    stop_on_bug(invariant);
  }
}

}  // namespace aid
