#pragma once

#include <concepts>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/crypto.h"
#include "base/deadline.h"
#include "base/ids.h"

namespace aid::db {

// A value in PostgreSQL's text form. It travels apart from the statement, never inside it.
class Param {
 public:
  // NOLINTBEGIN(google-explicit-constructor): arguments are written as plain values.
  Param(std::nullopt_t /*null*/) {}
  Param(std::string_view text) : text_(text) {}
  Param(const std::string& text) : text_(text) {}
  Param(const char* text) : text_(text) {}
  Param(const Digest& digest) : text_("\\x" + digest.hex()) {}
  Param(Duration span) : text_(std::to_string(span.count()) + " milliseconds") {}

  // A boolean goes as 1 or 0.
  template <std::integral Number>
  Param(Number number) : text_(std::to_string(number)) {}

  template <typename Tag>
  Param(const Id<Tag>& id) : text_(id.text()) {}

  template <typename T>
  Param(const std::optional<T>& value) : Param(value ? Param(*value) : Param(std::nullopt)) {}
  // NOLINTEND(google-explicit-constructor)

  // A bytea.
  [[nodiscard]] static Param bytes(std::string_view bytes);

  // An array that holds one member, or one projection, of each item.
  template <typename Items, typename Projection = std::identity>
  [[nodiscard]] static Param array(const Items& items, Projection projection = {}) {
    std::string text = "{";
    for (const auto& item : items) {
      Param(std::invoke(projection, item)).append_as_element(text);
    }
    return {text + '}'};
  }

  // Null for NULL.
  [[nodiscard]] const char* c_str() const { return text_ ? text_->c_str() : nullptr; }
  // PostgreSQL's text cannot hold NUL, and libpq would silently cut the value there.
  [[nodiscard]] bool holds_nul() const { return text_ && text_->contains('\0'); }

 private:
  void append_as_element(std::string& array) const;

  std::optional<std::string> text_;
};

using Params = std::initializer_list<Param>;

}  // namespace aid::db
