#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/address.h"
#include "base/deadline.h"
#include "base/result.h"
#include "webhooks/destination.h"

namespace aid::api {

struct Options {
  std::uint64_t largest_upload = 0;
  webhooks::DestinationRule destinations;
  // Where browsers reach the API, without a slash at its end. Empty to go by each request.
  std::string public_url;
  // How long a resumable upload may take.
  Duration upload_expiry{};
  // Requests a second, for each key or link and for each ticket. Zero is no limit.
  std::uint64_t key_rate = 0;
  std::uint64_t ticket_rate = 0;
  // Empty if uploads can have no password.
  std::string password_key;
  // See ScanLimit.
  std::uint64_t presumed_scan_limit = UINT64_MAX;
  // Where scan calls go, and how long a file may take to arrive and then to be scanned.
  Address scan_server;
  Duration scan_timeout{};
  // Fails while files cannot be stored or read. Does not block.
  std::function<Result<>()> store_is_up = [] { return Result<>(); };
};

}  // namespace aid::api
