#include "api/upload_terms.h"

#include <fmt/core.h>

#include "api/parameters.h"
#include "api/problems.h"
#include "api/routes.h"
#include "base/encoding.h"
#include "documents/password.h"
#include "http/header_values.h"
#include "tenants/workspace.h"

namespace aid::api {
namespace {

constexpr std::size_t kLongestIdempotencyKey = 255;

// The draft standard quotes the key and most clients do not. Both mean the same key.
Result<std::optional<std::string>> idempotency_key_of(const http::Request& request) {
  auto key = request.header("idempotency-key");
  if (key && key->size() >= 2 && key->starts_with('"') && key->ends_with('"')) {
    key = key->substr(1, key->size() - 2);
  }
  if (key && (key->empty() || key->size() > kLongestIdempotencyKey)) {
    return refuse("invalid_header",
                  fmt::format("Idempotency-Key has 1 to {} characters.", kLongestIdempotencyKey));
  }
  return key;
}

std::string correlation_id_of(const http::Request& request) {
  auto trace = http::trace_id_of(request.header("traceparent").value_or(""));
  return trace ? std::move(*trace) : to_hex(random_bytes(16));
}

Result<std::optional<Digest>> sealed_password_of(const Call& call, VersionId version) {
  AID_LET(password, requested_password(call.request()));
  if (password.empty()) {
    return std::nullopt;
  }
  AID_LET(workspace, tenants::read_workspace(call.service.database, call.workspace));
  AID_TRY(require_passwords_accepted(workspace));
  AID_TRY(require_password_key(call));
  return Digest{documents::seal_password(call.service.options.password_key, version, password)};
}

}  // namespace

// With a ticket, the application has settled all that the browser might otherwise choose.
Result<documents::Upload> requested_upload(const Call& call, const http::Request& options,
                                           std::optional<Uuid> sealed_for) {
  const http::Request& request = call.request();
  documents::Upload upload{.correlation_id = correlation_id_of(request), .key = call.key};
  AID_LET(sealed_password, sealed_password_of(call, {sealed_for.value_or(upload.version.uuid)}));
  upload.sealed_password = std::move(sealed_password);
  if (call.pass) {
    upload.reference = call.pass->reference;
    upload.ticket = call.pass->token_sha256;
    return upload;
  }
  const std::string priority = options.parameter("priority").value_or("normal");
  if (priority != "normal" && priority != "low") {
    return refuse("invalid_parameter", "priority is normal or low.");
  }
  AID_LET(key, idempotency_key_of(request));
  AID_LET(reference, requested_reference(options));
  upload.idempotency_key = std::move(key);
  upload.reference = std::move(reference);
  upload.is_bulk = priority == "low";
  return upload;
}

SizeLimit size_limit_of(const Service& service, std::uint64_t own) {
  return service.scan_limit.applied_to(
      limit_of_a_file(std::min(service.options.largest_upload, own)));
}

SizeLimit size_limit_of(const Call& call) {
  return size_limit_of(call.service, call.largest_upload);
}

}  // namespace aid::api
