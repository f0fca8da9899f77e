#include "adapters/buckets/outside_bucket.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/metrics.h"
#include "base/text.h"

namespace aid::adapters {
namespace {

constexpr metrics::Counter kBucketRequests{"aid_bucket_requests_total",
                                           "Requests to guarded buckets, apart from downloads."};

// S3 answers 400 and Azure 409 to whoever does not bring the customer's key.
bool needs_customer_key(const web::Response& head) {
  return head.status == 400 || head.error_code == "BlobUsesCustomerSpecifiedEncryption";
}

// A store says that an object is missing only to somebody who may make the call.
template <typename T>
bool is_obstacle(const Result<T>& tried) {
  return !tried && tried.error().code != "object_missing";
}

}  // namespace

std::vector<Result<>> OutsideBucket::probe_rights(const std::string& prefix) {
  const ObjectVersion absent{.key = prefix + "aid-probe-that-is-never-written"};
  std::vector<Result<>> tries = try_to_tag(absent);
  tries.insert(tries.begin(), without_value(head_of(absent)));
  return tries;
}

Result<> OutsideBucket::check_rights(const std::string& prefix) {
  AID_TRY(check());
  const std::vector<Result<>> tries = probe_rights(prefix);
  const auto first = std::ranges::find_if(tries, is_obstacle<void>);
  return first == tries.end() ? Result<>() : *first;
}

std::vector<Error> OutsideBucket::find_obstacles(const std::string& prefix) {
  std::vector<Error> obstacles;
  const auto note = [&](const auto& tried) {
    if (is_obstacle(tried) &&
        std::ranges::count(obstacles, tried.error().detail, &Error::detail) == 0) {
      obstacles.push_back(tried.error());
    }
  };

  const Result<> checked = check();
  note(checked);
  if (!checked && checked.error().code != "right_missing" &&
      checked.error().code != "bucket_not_versioned") {
    return obstacles;
  }
  const auto page = list(prefix, "");
  note(page);
  std::ranges::for_each(probe_rights(prefix), note);
  if (page && !page->objects.empty()) {
    note(head_of(page->objects.back()));
    note(read_tags(page->objects.back()));
  }
  return obstacles;
}

Result<ObjectVersion> OutsideBucket::find(const std::string& key, const std::string& version) {
  AID_LET(head, ask({.key = key,
                     .query = version.empty() ? web::Fields() : address_of({.version = version}),
                     .request = {.method = "HEAD"}},
                    right_to_read()));
  const auto size = parse_unsigned(head.header("content-length"));
  const auto written_at = web::parse_time(head.header("last-modified"));
  if (!size || !written_at || head.header("etag").empty()) {
    return fault_of(head, right_to_read());
  }
  return ObjectVersion{.key = key,
                       .version = version_in(head),
                       .etag = generation_of_etag(head.header("etag")),
                       .size = *size,
                       .written_at_ms = *written_at};
}

Result<std::unique_ptr<BlobReader>> OutsideBucket::open(const ObjectVersion& object) {
  AID_LET(head, head_of(object));
  // S3 also answers 400 to an expired token, and an answer to HEAD has no body that would tell.
  if (!head.is_ok()) {
    AID_TRY(check());
    AID_LET(again, head_of(object));
    head = std::move(again);
  }
  if (const std::string_view reason = head.is_ok() ? obstacle_in(object, head) : "encrypted";
      !reason.empty()) {
    return fail(Fault::kInvalid, "object_unscannable", std::string(reason));
  }
  const auto size = parse_unsigned(head.header("content-length"));
  if (!size) {
    return fault_of(head, right_to_read());
  }
  return read_object(
      *service_,
      {.key = object.key, .size = *size, .generation = generation_of_etag(head.header("etag"))},
      address_of(object), scratch_dir_);
}

Result<web::Response> OutsideBucket::head_of(const ObjectVersion& object) {
  auto head = send({.key = object.key, .query = address_of(object), .request = {.method = "HEAD"}});
  if (head && needs_customer_key(*head)) {
    return head;
  }
  if (!has_status(head, 200) || head->header("etag").empty()) {
    return fault_of(head, right_to_read());
  }
  // The answer counts and not the request, for a server that ignores the version in it.
  if (object.version.empty() ? generation_of_etag(head->header("etag")) != object.etag
                             : version_in(*head) != object.version) {
    return object_missing();
  }
  return head;
}

Result<web::Response> OutsideBucket::send(const ObjectCall& call) {
  kBucketRequests.add(1, {{"method", call.request.method}});
  return service_->call(call);
}

Result<web::Response> OutsideBucket::ask(const ObjectCall& call, std::string_view right) {
  auto response = send(call);
  if (has_status(response, 404) && call.key.empty()) {
    return fail(Fault::kNotFound, "bucket_missing",
                fmt::format("{} has no bucket or container of that name", service_->name()));
  }
  return response && response->is_ok() ? response : fault_of(response, right);
}

std::unexpected<Error> OutsideBucket::fault_of(const Result<web::Response>& response,
                                               std::string_view right) const {
  if (has_status(response, 404)) {
    return object_missing();
  }
  // Any other refusal is about the credential itself.
  if (has_status(response, 403) &&
      (response->error_code.empty() || response->error_code == "AccessDenied" ||
       response->error_code == "AuthorizationPermissionMismatch")) {
    return fail(Fault::kDenied, "right_missing", fmt::format("the guard needs {}", right));
  }
  return web::failure("bucket_request_failed", service_->name(), response);
}

}  // namespace aid::adapters
