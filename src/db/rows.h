#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"

struct pg_result;

namespace aid::db {

// Asking for a column that is not there, or for the wrong type, is a bug and stops the process.
class Row {
 public:
  Row(std::shared_ptr<pg_result> result, int index) : result_(std::move(result)), index_(index) {}

  [[nodiscard]] bool is_null(const char* column) const;
  // Empty for NULL.
  [[nodiscard]] std::string text(const char* column) const;
  [[nodiscard]] std::optional<std::string> optional_text(const char* column) const;
  [[nodiscard]] std::int64_t integer(const char* column) const;
  // False for NULL.
  [[nodiscard]] bool boolean(const char* column) const { return text(column) == "t"; }

  template <typename SomeId>
  [[nodiscard]] SomeId id(const char* column) const {
    return {uuid(column)};
  }

 private:
  [[nodiscard]] int position(const char* column) const;
  [[nodiscard]] Uuid uuid(const char* column) const;

  std::shared_ptr<pg_result> result_;
  int index_;
};

using Rows = std::vector<Row>;

}  // namespace aid::db
