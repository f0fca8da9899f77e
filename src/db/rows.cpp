#include "db/rows.h"

#include <libpq-fe.h>

#include <charconv>

#include "base/log.h"

namespace aid::db {

int Row::position(const char* column) const {
  const int number = PQfnumber(result_.get(), column);
  ensure(number >= 0, "the result has the column");
  return number;
}

bool Row::is_null(const char* column) const {
  return PQgetisnull(result_.get(), index_, position(column)) == 1;
}

std::string Row::text(const char* column) const {
  return PQgetvalue(result_.get(), index_, position(column));
}

std::optional<std::string> Row::optional_text(const char* column) const {
  return is_null(column) ? std::nullopt : std::optional(text(column));
}

std::int64_t Row::integer(const char* column) const {
  const std::string digits = text(column);
  std::int64_t value = 0;
  ensure(std::from_chars(digits.data(), digits.data() + digits.size(), value).ec == std::errc(),
         "the column holds an integer");
  return value;
}

Uuid Row::uuid(const char* column) const {
  const auto parsed = Uuid::parse(text(column));
  if (!parsed) {
    stop_on_bug("the column holds a UUID");
  }
  return *parsed;
}

}  // namespace aid::db
