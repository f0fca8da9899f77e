#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/deadline.h"
#include "base/json.h"
#include "base/result.h"

namespace aid::json {

// A place in JSON that a person wrote. Each refusal is kInvalid, and starts by naming the place,
// as in "steps[1].set_field.name". The JSON must outlive it.
class Input {
 public:
  Input(const Value& whole, std::string_view error_code) : value_(&whole), code_(error_code) {}

  // A member that is missing reads as null.
  [[nodiscard]] Input operator[](std::string_view member) const;
  [[nodiscard]] bool is_present() const { return value_ != nullptr; }
  [[nodiscard]] bool is_null() const { return value().is_null(); }
  [[nodiscard]] const Value& value() const;

  // `why` completes a sentence that starts with the place.
  [[nodiscard]] std::unexpected<Error> refuse(std::string_view why) const;

  // Refuses anything but an object without other members than these.
  [[nodiscard]] Result<> only(const std::vector<std::string_view>& members) const;
  [[nodiscard]] Result<std::vector<Input>> list(std::size_t most) const;
  // As `list`, but a single value stands for a list of it, and none is refused.
  [[nodiscard]] Result<std::vector<Input>> one_or_more(std::size_t most) const;
  [[nodiscard]] Result<bool> flag() const;
  // One line in NFC, without the spaces around it.
  [[nodiscard]] Result<std::string> label(std::size_t most_characters) const;
  [[nodiscard]] Result<std::string> one_of(const std::vector<std::string_view>& choices) const;
  // Bytes, or a text like "25MiB".
  [[nodiscard]] Result<std::uint64_t> size() const;
  // Seconds, or a text like "1h30m".
  [[nodiscard]] Result<Duration> duration(Duration least, Duration most) const;

 private:
  Input(const Value* value, std::string_view code, std::string place)
      : value_(value), code_(code), place_(std::move(place)) {}

  const Value* value_;
  std::string_view code_;
  std::string place_;
};

}  // namespace aid::json
