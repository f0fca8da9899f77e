#pragma once

#include "adapters/web/client.h"
#include "adapters/web/credential.h"

namespace aid::adapters::aws {

struct Key {
  std::string id;
  std::string secret;
  std::string session_token;
};

using KeySource = std::function<Result<web::Renewing<Key>::Issued>()>;

// The first that the settings name: a key, web identity, a container's or an instance's
// credentials. The instance's metadata service is never guessed at.
[[nodiscard]] Result<KeySource> key_source(const web::Lookup& settings, const std::string& region,
                                           web::Client& client);

}  // namespace aid::adapters::aws
