#pragma once

#include <fmt/core.h>

#include "base/address.h"
#include "settings/settings.h"

namespace aid::service {

// The address of a listener that needs its token beyond loopback. `why` completes the refusal.
[[nodiscard]] inline Result<Address> guarded_address(const Settings& settings,
                                                     std::string_view address_setting,
                                                     std::string_view token_setting,
                                                     std::string_view why) {
  constexpr std::size_t kShortestToken = 16;
  Address address = Address::parse(settings.text(address_setting)).value_or(Address());
  if (const std::string token = settings.text(token_setting);
      token.empty() ? !address.is_loopback() : token.size() < kShortestToken) {
    return fail(Fault::kInvalid, "invalid_setting",
                fmt::format("{} needs at least 16 characters, and may be left out only on "
                            "loopback: {}",
                            token_setting, why));
  }
  return address;
}

}  // namespace aid::service
