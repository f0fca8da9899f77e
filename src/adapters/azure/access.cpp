#include "adapters/azure/access.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/text.h"

namespace aid::adapters::azure {
namespace {

constexpr std::string_view kConnectionString = "AID_AZURE_CONNECTION_STRING";
constexpr std::string_view kSasUrls = "AID_AZURE_SAS_URLS";

// What the emulator's own documentation gives. It is no secret.
constexpr std::string_view kEmulator =
    "AccountName=devstoreaccount1;"
    "AccountKey=Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/"
    "KBHBeksoGMGw==;"
    "BlobEndpoint=http://127.0.0.1:10000/devstoreaccount1;"
    "QueueEndpoint=http://127.0.0.1:10001/devstoreaccount1";

std::unexpected<Error> refuse(std::string_view setting, std::string_view why) {
  return web::invalid_setting(fmt::format("{} {}", setting, why));
}

// Files of variables often keep the quotes that a shell would take away.
std::string_view unquoted(std::string_view text) {
  const bool is_quoted = text.size() >= 2 && text.front() == text.back() &&
                         (text.front() == '"' || text.front() == '\'');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

// By lower-case name.
Result<web::Fields> parts_of(std::string_view text) {
  web::Fields parts;
  for (const std::string_view part : split(unquoted(text), ';')) {
    if (!trim(part).empty() && !part.contains('=')) {
      return refuse(kConnectionString, "must be NAME=VALUE pairs with semicolons between them");
    }
    const auto [name, value] = cut(part, '=');
    parts[to_lower(trim(name))] = trim(value);
  }
  return parts;
}

Result<> add_signed_urls(const std::string& text, Access& access) {
  std::string words = replace_all(std::string(unquoted(text)), ",http", " http");
  std::ranges::replace_if(words, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  for (std::string_view word : split(words, ' ')) {
    word.remove_suffix(word.ends_with(',') ? 1 : 0);
    AID_LET(url, web::Endpoint::parse(word, kSasUrls));
    if (url.path.empty() || !url.query.contains("sig=")) {
      return refuse(kSasUrls, "must be URLs of queues or containers, each with its SAS");
    }
    access.signed_urls[url.path.substr(url.path.rfind('/') + 1)] = url;
  }
  return {};
}

}  // namespace

Result<Access> Access::from(const web::Lookup& settings, Service service) {
  AID_LET(text, settings(kConnectionString));
  AID_LET(given, parts_of(text));
  AID_LET(parts, parts_of(to_lower(given["usedevelopmentstorage"]) == "true" ? kEmulator : text));
  AID_LET(account, settings("AZURE_STORAGE_ACCOUNT"));
  const auto key = from_base64(parts["accountkey"]);
  const std::string& sas = parts["sharedaccesssignature"];
  Access access{.account = parts.emplace("accountname", account).first->second,
                .key = key.value_or(""),
                .sas = sas.substr(sas.starts_with('?') ? 1 : 0)};
  if (!key || (!key->empty() && access.account.empty())) {
    return refuse(kConnectionString, "needs its AccountKey in base64, and an AccountName with it");
  }

  const std::string name = service == Service::kBlob ? "blob" : "queue";
  std::string url = parts[name + "endpoint"];
  if (url.empty() && !access.account.empty()) {
    url = fmt::format(
        "{}://{}.{}.{}", parts.emplace("defaultendpointsprotocol", "https").first->second,
        access.account, name, parts.emplace("endpointsuffix", "core.windows.net").first->second);
  }
  if (!url.empty()) {
    AID_LET(endpoint, web::Endpoint::parse(url, kConnectionString));
    access.endpoint = std::move(endpoint);
  }
  AID_LET(signed_urls, settings(kSasUrls));
  AID_TRY(add_signed_urls(signed_urls, access));
  if (!access.endpoint && access.signed_urls.empty()) {
    return refuse(kConnectionString,
                  fmt::format("with an endpoint for {}s, {} or AZURE_STORAGE_ACCOUNT must be set",
                              name, kSasUrls));
  }
  return access;
}

}  // namespace aid::adapters::azure
