#pragma once

#include <string>
#include <string_view>

// The Standard Webhooks specification's symmetric scheme.
namespace aid::webhooks {

[[nodiscard]] std::string new_secret();

// The value of webhook-signature, with a signature for each of the space-separated secrets.
[[nodiscard]] std::string sign(std::string_view secrets, std::string_view id,
                               std::string_view timestamp, std::string_view body);

}  // namespace aid::webhooks
