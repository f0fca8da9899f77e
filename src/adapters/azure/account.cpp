#include "adapters/azure/account.h"

#include <fmt/core.h>

#include "adapters/azure/entra.h"
#include "base/crypto.h"
#include "base/encoding.h"
#include "base/percent.h"

namespace aid::adapters::azure {
namespace {

constexpr const char* kApiVersion = "2021-08-06";

// The service sorts by rules of its own, which for the names that we send is the order of bytes.
std::string shared_key_header(const Access& access, std::string_view path, const web::Fields& query,
                              const web::Request& request) {
  const std::uint64_t size =
      request.upload != nullptr ? request.upload->size() : request.body.size();
  web::Fields headers = request.headers;
  headers["content-length"] = size == 0 ? "" : std::to_string(size);
  std::string text = request.method + '\n';
  for (const auto* name :
       {"content-encoding", "content-language", "content-length", "content-md5", "content-type",
        "date", "if-modified-since", "if-match", "if-none-match", "if-unmodified-since", "range"}) {
    text += headers[name] + '\n';
  }
  for (const auto& [name, value] : request.headers) {
    text += name.starts_with("x-ms-") ? fmt::format("{}:{}\n", name, value) : "";
  }
  text += fmt::format("/{}{}", access.account, path);
  for (const auto& [name, value] : query) {
    text += fmt::format("\n{}:{}", name, value);
  }
  return fmt::format("SharedKey {}:{}", access.account,
                     to_base64(hmac_sha256(access.key, text).bytes));
}

Result<web::Renewing<Access>::Issued> read_access(const web::Lookup& settings, Service service,
                                                  bool allows_shared_key) {
  AID_LET(access, Access::from(settings, service));
  if (!access.key.empty() && !allows_shared_key && access.endpoint &&
      !access.endpoint->is_loopback) {
    return web::invalid_setting(
        "AID_AZURE_CONNECTION_STRING has an AccountKey, which would let this process do every "
        "other's job. Give it a SAS or an identity of its own; the key is only for a "
        "DEPLOYMENT_ENVIRONMENT of local, test or isolated.");
  }
  return web::Renewing<Access>::Issued{.value = std::move(access),
                                       .lifetime = web::kRereadLifetime};
}

}  // namespace

Account::Account(const web::Lookup& settings, Service service, bool allows_shared_key)
    : client_(settings("AID_CA_BUNDLE").value_or("")),
      access_([=] { return read_access(settings, service, allows_shared_key); }) {}

Result<std::unique_ptr<Account>> Account::open(const web::Lookup& settings, Service service,
                                               bool allows_shared_key) {
  auto account = std::make_unique<Account>(settings, service, allows_shared_key);
  AID_LET(access, account->access_.get());
  if (!access.key.empty() || !access.sas.empty()) {
    return account;
  }
  AID_LET(tokens, entra_tokens(settings, account->client_));
  if (tokens && access.endpoint && !access.endpoint->is_confidential()) {
    return web::invalid_setting(
        "AID_AZURE_CONNECTION_STRING needs endpoints with https, to send a token to them");
  }
  if (tokens) {
    account->token_ = std::make_unique<web::Renewing<std::string>>(tokens);
  } else if (access.signed_urls.empty()) {
    return web::invalid_setting(
        "there is no credential for Azure: set AID_AZURE_SAS_URLS, AZURE_CLIENT_SECRET, "
        "AZURE_FEDERATED_TOKEN_FILE or AID_AZURE_MANAGED_IDENTITY=true");
  }
  return account;
}

Result<web::Response> Account::call(std::string_view resource, std::string_view path,
                                    const web::Fields& query, const web::Request& request,
                                    Deadline deadline) {
  return client_.send([&] { return sign(resource, path, query, request); }, deadline);
}

Result<web::Request> Account::sign(std::string_view resource, std::string_view path,
                                   const web::Fields& query, web::Request request) {
  AID_LET(access, access_.get());
  web::Endpoint target;
  if (const auto own = access.signed_urls.find(resource); own != access.signed_urls.end()) {
    target = own->second;
  } else if (access.endpoint && (token_ || !access.key.empty() || !access.sas.empty())) {
    target = {.origin = access.endpoint->origin,
              .path = fmt::format("{}/{}", access.endpoint->path, resource),
              .query = access.sas};
  } else {
    return fail(Fault::kDenied, "credential_unavailable",
                fmt::format("AID_AZURE_SAS_URLS has no URL for {}", resource));
  }
  target.path += path.empty() ? "" : '/' + percent_encode_path(path);
  const std::string fields = web::encode_fields(query);
  request.url = target.base();
  for (const std::string& part : {fields, target.query}) {
    request.url += part.empty() ? "" : (request.url.contains('?') ? '&' : '?') + part;
  }

  request.headers["x-ms-version"] = kApiVersion;
  request.headers["x-ms-date"] = web::http_date_of_now();
  if (target.query.empty() && token_) {
    AID_LET(token, token_->get());
    request.headers["authorization"] = "Bearer " + token;
  } else if (target.query.empty()) {
    request.headers["authorization"] = shared_key_header(access, target.path, query, request);
  }
  return request;
}

}  // namespace aid::adapters::azure
