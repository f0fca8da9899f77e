#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "adapters/web/credential.h"
#include "adapters/web/url.h"

namespace aid::adapters::azure {

enum class Service : std::uint8_t { kBlob, kQueue };

// Where one service of a storage account is, and the secrets for it that the settings hold.
struct Access {
  std::optional<web::Endpoint> endpoint;
  std::string account;
  // Decoded.
  std::string key;
  std::string sas;
  // Queues and containers that have a SAS of their own, by name.
  std::map<std::string, web::Endpoint, std::less<>> signed_urls;

  [[nodiscard]] static Result<Access> from(const web::Lookup& settings, Service service);
};

}  // namespace aid::adapters::azure
