#include "adapters/s3/aws_credentials.h"

#include <fmt/core.h>

#include <array>

#include "adapters/web/url.h"
#include "adapters/web/xml.h"
#include "base/json.h"
#include "base/percent.h"
#include "base/text.h"

namespace aid::adapters::aws {
namespace {

using namespace std::chrono_literals;
using Issued = web::Renewing<Key>::Issued;

constexpr std::string_view kUnavailable = "credential_unavailable";

Result<web::Response> ask(web::Client& client, std::string_view service,
                          const web::Request& request) {
  auto response = client.send([&] { return request; }, Deadline::after(15s));
  return response && response->is_ok() ? response : web::failure(kUnavailable, service, response);
}

Result<Issued> issued(Key key, const std::string& expiration, std::string_view service) {
  const auto ends = web::parse_time(expiration);
  if (!ends || key.id.empty() || key.secret.empty()) {
    return fail(Fault::kUnavailable, kUnavailable, fmt::format("{} gave no credential", service));
  }
  return Issued{
      .value = std::move(key),
      .lifetime = std::min<Duration>(Duration(*ends - web::milliseconds_since_1970()), 12h)};
}

Result<Issued> ask_for_json(web::Client& client, std::string_view service,
                            const web::Request& request) {
  AID_LET(response, ask(client, service, request));
  const json::Object answer = json::parse_object(response.body).value_or(json::Object());
  const auto text = [&](std::string_view name) {
    return std::string(json::string_at(answer, name));
  };
  return issued({.id = text("AccessKeyId"),
                 .secret = text("SecretAccessKey"),
                 .session_token = text("Token")},
                text("Expiration"), service);
}

Result<KeySource> given_key(const web::Lookup& settings) {
  if (settings("AWS_SECRET_ACCESS_KEY") == "") {
    return web::invalid_setting("AWS_ACCESS_KEY_ID needs AWS_SECRET_ACCESS_KEY");
  }
  return [settings]() -> Result<Issued> {
    AID_LET(id, settings("AWS_ACCESS_KEY_ID"));
    AID_LET(secret, settings("AWS_SECRET_ACCESS_KEY"));
    AID_LET(token, settings("AWS_SESSION_TOKEN"));
    return Issued{.value = {.id = id, .secret = secret, .session_token = token},
                  .lifetime = web::kRereadLifetime};
  };
}

Result<KeySource> web_identity(const web::Lookup& settings, const std::string& region,
                               web::Client& client) {
  AID_LET(role, settings("AWS_ROLE_ARN"));
  AID_LET(session, settings("AWS_ROLE_SESSION_NAME"));
  AID_LET(url, settings("AWS_ENDPOINT_URL_STS"));
  AID_LET(common_url, settings("AWS_ENDPOINT_URL"));
  url = url.empty() ? common_url : url;
  AID_LET(endpoint, web::Endpoint::parse(
                        url.empty() ? fmt::format("https://sts.{}.amazonaws.com", region) : url,
                        "AWS_ENDPOINT_URL_STS"));
  if (role.empty() || !endpoint.is_confidential()) {
    return web::invalid_setting(
        "AWS_WEB_IDENTITY_TOKEN_FILE needs AWS_ROLE_ARN, and an AWS_ENDPOINT_URL_STS with https");
  }
  return [settings, &client, role, session, target = endpoint.base() + '/']() -> Result<Issued> {
    AID_LET(token, settings("AWS_WEB_IDENTITY_TOKEN"));
    AID_LET(response, ask(client, "AWS STS",
                          {.method = "POST",
                           .url = target,
                           .headers = {{"content-type", "application/x-www-form-urlencoded"}},
                           .body = web::encode_fields({{"Action", "AssumeRoleWithWebIdentity"},
                                                       {"Version", "2011-06-15"},
                                                       {"RoleArn", role},
                                                       {"RoleSessionName", session},
                                                       {"WebIdentityToken", token}})}));
    const web::Xml answer(response.body, "AssumeRoleWithWebIdentityResponse");
    const auto key = answer.root().child("AssumeRoleWithWebIdentityResult").child("Credentials");
    return issued({.id = key.child_value("AccessKeyId"),
                   .secret = key.child_value("SecretAccessKey"),
                   .session_token = key.child_value("SessionToken")},
                  key.child_value("Expiration"), "AWS STS");
  };
}

Result<KeySource> of_container(const web::Lookup& settings, const std::string& url,
                               web::Client& client) {
  AID_LET(endpoint, web::Endpoint::parse(url, "AWS_CONTAINER_CREDENTIALS_FULL_URI"));
  // The agents of ECS and EKS.
  const bool is_agent = std::ranges::any_of(
      std::array{"http://169.254.170.2", "http://169.254.170.23", "http://[fd00:ec2::23]"},
      [&](const char* agent) { return endpoint.origin == agent; });
  if (!is_agent && !endpoint.is_confidential()) {
    return web::invalid_setting(
        "AWS_CONTAINER_CREDENTIALS_FULL_URI must be the container's agent, this machine, or have "
        "https");
  }
  return [settings, url, &client]() -> Result<Issued> {
    AID_LET(token, settings("AWS_CONTAINER_AUTHORIZATION_TOKEN"));
    return ask_for_json(
        client, "the container's credential service",
        {.url = url,
         .headers = token.empty() ? web::Fields() : web::Fields{{"authorization", token}},
         .is_direct = true});
  };
}

Result<KeySource> of_instance(const web::Lookup& settings, web::Client& client) {
  constexpr std::string_view kSetting = "AWS_EC2_METADATA_SERVICE_ENDPOINT";
  AID_LET(url, settings(kSetting));
  AID_LET(endpoint, web::Endpoint::parse(url, kSetting));
  return [&client, base = endpoint.base()]() -> Result<Issued> {
    constexpr std::string_view kService = "the instance's metadata service";
    AID_LET(session, ask(client, kService,
                         {.method = "PUT",
                          .url = base + "/latest/api/token",
                          .headers = {{"x-aws-ec2-metadata-token-ttl-seconds", "60"}},
                          .is_direct = true}));
    web::Request request{.url = base + "/latest/meta-data/iam/security-credentials/",
                         .headers = {{"x-aws-ec2-metadata-token", std::string(trim(session.body))}},
                         .is_direct = true};
    AID_LET(roles, ask(client, kService, request));
    request.url += percent_encode(trim(cut(roles.body, '\n').first));
    return ask_for_json(client, kService, request);
  };
}

}  // namespace

Result<KeySource> key_source(const web::Lookup& settings, const std::string& region,
                             web::Client& client) {
  if (settings("AWS_ACCESS_KEY_ID") != "") {
    return given_key(settings);
  }
  if (settings("AWS_WEB_IDENTITY_TOKEN") != "") {
    return web_identity(settings, region, client);
  }
  AID_LET(relative, settings("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"));
  AID_LET(full, settings("AWS_CONTAINER_CREDENTIALS_FULL_URI"));
  if (!relative.empty() || !full.empty()) {
    return of_container(settings, relative.empty() ? full : "http://169.254.170.2" + relative,
                        client);
  }
  if (settings("AID_S3_INSTANCE_CREDENTIALS") == "true") {
    return of_instance(settings, client);
  }
  return web::invalid_setting(
      "there is no credential for S3: set AWS_ACCESS_KEY_ID, AWS_WEB_IDENTITY_TOKEN_FILE, the "
      "variables of a container's credentials, or AID_S3_INSTANCE_CREDENTIALS=true");
}

}  // namespace aid::adapters::aws
