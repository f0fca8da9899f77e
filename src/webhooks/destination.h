#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace aid::webhooks {

// An IPv4 address is held in its IPv4-mapped form, so that it has only one.
struct IpAddress {
  std::array<std::uint8_t, 16> bytes{};

  [[nodiscard]] static std::optional<IpAddress> parse(std::string_view text);
};

// Where a webhook's URL leads.
struct Destination {
  // In ASCII.
  std::string url;
  // In lower case, without brackets.
  std::string host;
  std::uint16_t port = 0;

  // The detail of a refusal completes a sentence that starts with the URL's name.
  [[nodiscard]] static Result<Destination> parse(std::string_view url);
};

// Which addresses webhooks may reach: the public ones, and those that the operator lists.
class DestinationRule {
 public:
  // Names, addresses and ranges like 10.1.0.0/16, between commas or spaces. A name or an address
  // may have a port, and then allows no other.
  [[nodiscard]] static Result<DestinationRule> parse(std::string_view allowed_hosts);

  // The rule itself. It is asked of each address just before the connection to it, so a name that
  // resolves differently from one moment to the next gains nothing.
  [[nodiscard]] bool admits(const Destination& destination, const IpAddress& address) const;

  // False if the URL alone shows that it would be refused. It looks no name up.
  [[nodiscard]] bool may_admit(const Destination& destination) const;

 private:
  struct Entry {
    std::string name;
    std::optional<IpAddress> range;
    unsigned bits = 0;
    std::uint16_t port = 0;
  };

  std::vector<Entry> entries_;
};

}  // namespace aid::webhooks
