#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace aid {

struct Address {
  std::string host;
  std::uint16_t port = 0;

  // HOST:PORT, with brackets around an IPv6 address.
  [[nodiscard]] static std::optional<Address> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_loopback() const {
    return host == "127.0.0.1" || host == "::1" || host == "localhost";
  }
};

}  // namespace aid
