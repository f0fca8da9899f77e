#include "adapters/s3/caller.h"

#include <fmt/core.h>

#include "adapters/s3/signature.h"
#include "base/crypto.h"
#include "base/percent.h"
#include "base/text.h"

namespace aid::adapters::aws {
namespace {

// It is signed, so the server also checks that the body has arrived as it was sent.
Result<std::string> digest_of_body(const web::Request& request) {
  Hasher hasher;
  hasher.update(request.body);
  std::vector<char> buffer(request.upload != nullptr ? kReadSize : 0);
  for (std::uint64_t offset = 0; request.upload != nullptr && offset < request.upload->size();) {
    AID_LET(size, request.upload->read_at(offset, buffer));
    hasher.update({buffer.data(), size});
    offset += size;
  }
  return hasher.finish().hex();
}

Result<std::string> first_set(const web::Lookup& settings,
                              std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (auto value = settings(name); value != "") {
      return value;
    }
  }
  return "";
}

}  // namespace

Result<std::unique_ptr<Caller>> Caller::open(const web::Lookup& settings) {
  AID_LET(region, first_set(settings, {"AWS_REGION", "AWS_DEFAULT_REGION"}));
  AID_LET(ca_file, first_set(settings, {"AID_CA_BUNDLE", "AWS_CA_BUNDLE"}));
  region = region.empty() ? kFirstRegion : region;
  if (!is_plain_name(region)) {
    return web::invalid_setting("AWS_REGION must be the name of a region");
  }
  auto caller = std::make_unique<Caller>(region, ca_file);
  AID_LET(source, key_source(settings, region, caller->client_));
  caller->key_ = std::make_unique<web::Renewing<Key>>(source);
  return caller;
}

Result<web::Response> Caller::call(std::string_view service, const web::Endpoint& endpoint,
                                   const ObjectCall& call) {
  web::Request request = call.request;
  AID_LET(digest, digest_of_body(request));
  request.headers["x-amz-content-sha256"] = digest;
  request.headers["host"] = endpoint.origin.substr(endpoint.origin.rfind('/') + 1);
  const std::string path = endpoint.path + '/' + percent_encode_path(call.key);
  const std::string query = web::encode_fields(call.query);
  request.url = endpoint.origin + path + (query.empty() ? "" : "?") + query;
  const auto signed_anew = [&]() -> Result<web::Request> {
    AID_LET(key, key_->get());
    web::Request one = request;
    sign(one, path, query, region_, service, key);
    return one;
  };
  return client_.send(signed_anew, call.deadline());
}

Result<std::optional<web::Endpoint>> own_server(const web::Lookup& settings,
                                                std::string_view service) {
  const std::string specific = fmt::format("AWS_ENDPOINT_URL_{}", service);
  AID_LET(url, first_set(settings, {specific, "AWS_ENDPOINT_URL"}));
  if (url.empty()) {
    return std::nullopt;
  }
  return web::Endpoint::parse(url, specific + " or AWS_ENDPOINT_URL");
}

}  // namespace aid::adapters::aws
