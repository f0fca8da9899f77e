#include "adapters/azure/entra.h"

#include <fmt/core.h>

#include "adapters/web/url.h"
#include "base/json.h"
#include "base/percent.h"
#include "base/text.h"

namespace aid::adapters::azure {
namespace {

using namespace std::chrono_literals;
using Issued = web::Renewing<std::string>::Issued;

constexpr std::string_view kResource = "https://storage.azure.com/";

// One service writes numbers as numbers, and the others as strings.
std::optional<std::int64_t> number_in(const json::Object& object, std::string_view name) {
  const auto written = parse_unsigned(json::string_at(object, name));
  return written ? static_cast<std::int64_t>(*written) : json::integer_at(object, name);
}

Result<Issued> ask(web::Client& client, std::string_view service, const web::Request& request) {
  auto response = client.send([&] { return request; }, Deadline::after(15s));
  const json::Object answer =
      json::parse_object(response ? response->body : "").value_or(json::Object());
  const std::string_view token = json::string_at(answer, "access_token");
  const auto lasts = number_in(answer, "expires_in");
  const auto ends = number_in(answer, "expires_on");
  if (response && response->is_ok() && !token.empty() && (lasts || ends)) {
    constexpr std::int64_t kLongest = 86'400;
    const std::int64_t seconds =
        ends ? *ends - web::milliseconds_since_1970() / 1000 : lasts.value_or(0);
    return Issued{.value = std::string(token),
                  .lifetime = std::chrono::seconds(std::clamp<std::int64_t>(seconds, 0, kLongest))};
  }
  // Only the number of the error: its description can quote what was sent.
  if (const auto& codes = json::array_at(answer, "error_codes");
      !codes.empty() && codes[0].is_int64()) {
    response->error_code = fmt::format("AADSTS{}", codes[0].get_int64());
  }
  return web::failure("credential_unavailable", service, response);
}

Result<TokenSource> managed_identity(const web::Lookup& settings, web::Client& client) {
  AID_LET(client_id, settings("AZURE_CLIENT_ID"));
  AID_LET(of_app_service, settings("IDENTITY_ENDPOINT"));
  AID_LET(of_machine, settings("AZURE_POD_IDENTITY_AUTHORITY_HOST"));
  const bool is_machine = of_app_service.empty();
  AID_LET(endpoint, is_machine
                        ? web::Endpoint::parse(of_machine + "/metadata/identity/oauth2/token",
                                               "AZURE_POD_IDENTITY_AUTHORITY_HOST")
                        : web::Endpoint::parse(of_app_service, "IDENTITY_ENDPOINT"));
  web::Fields query{{"api-version", is_machine ? "2018-02-01" : "2019-08-01"},
                    {"resource", std::string(kResource)}};
  if (!client_id.empty()) {
    query["client_id"] = client_id;
  }
  return [=, &client, url = endpoint.base() + '?' + web::encode_fields(query)]() -> Result<Issued> {
    AID_LET(secret, settings("IDENTITY_HEADER"));
    return ask(
        client,
        "the managed identity service, asked for the identity of AZURE_CLIENT_ID or else the "
        "machine's own,",
        {.url = url,
         .headers = {{is_machine ? "metadata" : "x-identity-header", is_machine ? "true" : secret}},
         .is_direct = true});
  };
}

}  // namespace

Result<TokenSource> entra_tokens(const web::Lookup& settings, web::Client& client) {
  if (settings("AID_AZURE_MANAGED_IDENTITY") == "true") {
    return managed_identity(settings, client);
  }
  const bool is_federated = settings("AZURE_FEDERATED_TOKEN") != "";
  if (!is_federated && settings("AZURE_CLIENT_SECRET") == "") {
    return nullptr;
  }
  AID_LET(tenant, settings("AZURE_TENANT_ID"));
  AID_LET(client_id, settings("AZURE_CLIENT_ID"));
  AID_LET(host, settings("AZURE_AUTHORITY_HOST"));
  AID_LET(authority, web::Endpoint::parse(host.contains("://") ? host : "https://" + host,
                                          "AZURE_AUTHORITY_HOST"));
  if (tenant.empty() || client_id.empty() || !authority.is_confidential()) {
    return web::invalid_setting(
        "a client secret or federated token needs AZURE_TENANT_ID, AZURE_CLIENT_ID, and an "
        "AZURE_AUTHORITY_HOST with https");
  }
  const std::string url =
      fmt::format("{}/{}/oauth2/v2.0/token", authority.base(), percent_encode(tenant));
  const web::Fields common{{"grant_type", "client_credentials"},
                           {"client_id", client_id},
                           {"scope", std::string(kResource) + ".default"}};
  return [=, &client]() -> Result<Issued> {
    AID_LET(secret, settings(is_federated ? "AZURE_FEDERATED_TOKEN" : "AZURE_CLIENT_SECRET"));
    web::Fields form = common;
    form[is_federated ? "client_assertion" : "client_secret"] = secret;
    if (is_federated) {
      form["client_assertion_type"] = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
    }
    return ask(client, "Microsoft Entra",
               {.method = "POST",
                .url = url,
                .headers = {{"content-type", "application/x-www-form-urlencoded"}},
                .body = web::encode_fields(form)});
  };
}

}  // namespace aid::adapters::azure
