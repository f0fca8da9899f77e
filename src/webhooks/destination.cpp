#include "webhooks/destination.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/percent.h"
#include "base/text.h"

namespace aid::webhooks {
namespace {

constexpr unsigned kBits = 128;
constexpr unsigned kMappedBits = 96;
constexpr std::size_t kLongestUrl = 2000;

// From IANA's registries of special-purpose addresses, and the address of Azure's own services.
constexpr std::string_view kSpecialRanges =
    "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 "
    "192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 "
    "203.0.113.0/24 224.0.0.0/3 2001::/23 2001:db8::/32 2002::/16 3fff::/20";

bool shares_prefix(const IpAddress& a, const IpAddress& b, unsigned bits) {
  for (unsigned bit = 0; bit < bits; ++bit) {
    if (((a.bytes.at(bit / 8) ^ b.bytes.at(bit / 8)) & (0x80U >> (bit % 8))) != 0) {
      return false;
    }
  }
  return true;
}

std::optional<std::pair<IpAddress, unsigned>> parse_range(std::string_view text) {
  const auto [start, length] = cut(text, '/');
  const auto address = IpAddress::parse(start);
  const unsigned offset = start.contains(':') ? 0 : kMappedBits;
  const auto bits = text.contains('/') ? parse_unsigned(length) : kBits - offset;
  if (!address || !bits || *bits > kBits - offset) {
    return std::nullopt;
  }
  return std::pair(*address, offset + static_cast<unsigned>(*bits));
}

bool is_within(const IpAddress& address, std::string_view range) {
  const auto parsed = parse_range(range);
  return parsed && shares_prefix(address, parsed->first, parsed->second);
}

// Whether it is on the public internet: not private, loopback, link-local or otherwise special,
// and no tunnel to such an address.
bool is_public(const IpAddress& address) {
  IpAddress meant = address;
  // A translator takes it to the IPv4 address at its end.
  if (is_within(address, "64:ff9b::/96")) {
    meant = IpAddress::parse("0.0.0.0").value_or(IpAddress());
    std::copy(address.bytes.end() - 4, address.bytes.end(), meant.bytes.end() - 4);
  }
  return (is_within(meant, "0.0.0.0/0") || is_within(meant, "2000::/3")) &&
         std::ranges::none_of(split(kSpecialRanges, ' '),
                              [&](std::string_view range) { return is_within(meant, range); });
}

// HOST or HOST:PORT, where an IPv6 address needs brackets. Without a port it gives zero.
std::optional<std::pair<std::string, std::uint16_t>> parse_authority(std::string_view text) {
  const bool is_bracketed = text.starts_with('[') && text.contains(']');
  const std::size_t end = is_bracketed ? text.find(']') + 1 : std::min(text.find(':'), text.size());
  std::string host = to_lower(is_bracketed ? text.substr(1, end - 2) : text.substr(0, end));
  host.resize(host.size() - (host.ends_with('.') ? 1 : 0));
  const bool is_valid = is_bracketed
                            ? host.contains(':') && IpAddress::parse(host)
                            : !host.empty() && std::ranges::all_of(host, [](char c) {
                                return is_alphanumeric(c) || std::string_view("-._").contains(c);
                              });
  const std::string_view rest = text.substr(end);
  const std::uint64_t port = rest.starts_with(':') ? parse_unsigned(rest.substr(1)).value_or(0) : 0;
  if (!is_valid || port > UINT16_MAX || (port == 0) != rest.empty()) {
    return std::nullopt;
  }
  return std::pair(host, static_cast<std::uint16_t>(port));
}

}  // namespace

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  const std::string written = (text.contains(':') ? "" : "::ffff:") + std::string(text);
  IpAddress address;
  if (inet_pton(AF_INET6, written.c_str(), address.bytes.data()) != 1) {
    return std::nullopt;
  }
  return address;
}

Result<Destination> Destination::parse(std::string_view url) {
  const auto refuse = [](std::string why) {
    return fail(Fault::kInvalid, "invalid_url", std::move(why));
  };
  const std::string scheme = to_lower(cut(url, ':').first);
  if ((scheme != "http" && scheme != "https") || !url.substr(scheme.size()).starts_with("://")) {
    return refuse("must start with https:// or http://");
  }
  const std::string_view rest = cut(url.substr(scheme.size() + 3), '#').first;
  const std::string_view authority = rest.substr(0, rest.find_first_of("/?"));
  const auto parsed = parse_authority(authority);
  if (!parsed) {
    return refuse(authority.contains('@')
                      ? "may have no user or password: the signature shows who is calling"
                      : "has no valid host and port (write an international name as xn--...)");
  }
  Destination destination{.url = scheme + "://" + std::string(authority),
                          .host = parsed->first,
                          .port = parsed->second};
  if (destination.port == 0) {
    destination.port = scheme == "https" ? 443 : 80;
  }
  for (const char c : rest.substr(authority.size())) {
    destination.url +=
        c > ' ' && c < '\x7f' && c != '\\' ? std::string(1, c) : percent_encode({&c, 1});
  }
  if (destination.url.size() > kLongestUrl) {
    return refuse("is longer than 2000 characters");
  }
  return destination;
}

Result<DestinationRule> DestinationRule::parse(std::string_view allowed_hosts) {
  std::string list(allowed_hosts);
  std::ranges::replace_if(list, [](char c) { return c == ',' || (c >= 0 && c < ' '); }, ' ');
  DestinationRule rule;
  for (const std::string_view item : split(list, ' ')) {
    const auto authority = parse_authority(item);
    const auto range = parse_range(authority ? authority->first : item);
    if (!range && !authority) {
      return fail(Fault::kInvalid, "invalid_setting",
                  "AID_WEBHOOK_ALLOWED_HOSTS is a list like \"app.internal, 127.0.0.1:3000, "
                  "10.1.0.0/16\", without schemes, paths or wildcards");
    }
    const std::uint16_t port = authority ? authority->second : 0;
    rule.entries_.push_back(range
                                ? Entry{.range = range->first, .bits = range->second, .port = port}
                                : Entry{.name = authority->first, .port = port});
  }
  return rule;
}

bool DestinationRule::admits(const Destination& destination, const IpAddress& address) const {
  return is_public(address) || std::ranges::any_of(entries_, [&](const Entry& entry) {
           return (entry.port == 0 || entry.port == destination.port) &&
                  (entry.range ? shares_prefix(address, *entry.range, entry.bits)
                               : entry.name == destination.host);
         });
}

bool DestinationRule::may_admit(const Destination& destination) const {
  std::vector<std::string> addresses{destination.host};
  // Resolvers also take 0x7f.1 and 2130706433.
  if (in_addr old_form{}; inet_aton(destination.host.c_str(), &old_form) != 0) {
    std::array<char, INET_ADDRSTRLEN> text{};
    addresses = {inet_ntop(AF_INET, &old_form, text.data(), text.size())};
  } else if (destination.host == "localhost" || destination.host.ends_with(".localhost")) {
    addresses = {"127.0.0.1", "::1"};
  }
  return std::ranges::any_of(addresses, [&](const std::string& text) {
    const auto address = IpAddress::parse(text);
    return !address || admits(destination, *address);
  });
}

}  // namespace aid::webhooks
