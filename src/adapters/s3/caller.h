#pragma once

#include <memory>
#include <optional>

#include "adapters/objects/object_service.h"
#include "adapters/s3/aws_credentials.h"

namespace aid::adapters::aws {

inline constexpr std::string_view kFirstRegion = "us-east-1";

// Signs and sends calls, in the region and with the credential that the settings name. Callable
// from any thread.
class Caller : Pinned {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Caller>> open(const web::Lookup& settings);

  Caller(std::string region, std::string ca_file)
      : region_(std::move(region)), client_(std::move(ca_file)) {}

  [[nodiscard]] const std::string& region() const { return region_; }
  // `service` is as the signature names it, such as "s3".
  [[nodiscard]] Result<web::Response> call(std::string_view service, const web::Endpoint& endpoint,
                                           const ObjectCall& call);

 private:
  std::string region_;
  web::Client client_;
  std::unique_ptr<web::Renewing<Key>> key_;
};

// The server that AWS_ENDPOINT_URL_SERVICE or AWS_ENDPOINT_URL puts in the place of AWS's.
[[nodiscard]] Result<std::optional<web::Endpoint>> own_server(const web::Lookup& settings,
                                                              std::string_view service);

}  // namespace aid::adapters::aws
