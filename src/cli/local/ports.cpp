#include "cli/local/ports.h"

#include <random>

#include "http/server.h"

namespace aid::cli::local {

Result<Address> any_free_address(const std::string& host) {
  constexpr int kTries = 100;
  std::random_device entropy;
  std::uniform_int_distribution<std::uint16_t> any_port(15'000, 32'000);
  for (int tried = 1;; ++tried) {
    auto address = http::probe({.host = host, .port = any_port(entropy)});
    if (address || tried == kTries) {
      return address;
    }
  }
}

}  // namespace aid::cli::local
