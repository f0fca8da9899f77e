#include "base/address.h"

#include <fmt/core.h>

#include <limits>

#include "base/text.h"

namespace aid {

std::optional<Address> Address::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) {
    return std::nullopt;
  }
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find_first_of(":/") != std::string_view::npos) {
    return std::nullopt;
  }
  const auto port = parse_unsigned(text.substr(colon + 1));
  if (host.empty() || !port || *port > std::numeric_limits<std::uint16_t>::max()) {
    return std::nullopt;
  }
  return Address{.host = std::string(host), .port = static_cast<std::uint16_t>(*port)};
}

std::string Address::text() const {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

}  // namespace aid
