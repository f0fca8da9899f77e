#pragma once

#include <cstdint>
#include <string>

#include "webhooks/destination.h"

namespace aid::api {

struct Options {
  std::uint64_t largest_upload = 0;
  webhooks::DestinationRule destinations;
  // Where browsers reach the API, without a slash at its end. Empty to go by each request.
  std::string public_url;
};

}  // namespace aid::api
