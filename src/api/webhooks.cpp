#include <map>

#include "api/json_body.h"
#include "api/parameters.h"
#include "api/problems.h"
#include "api/routes.h"
#include "webhooks/endpoints.h"

namespace aid::api {
namespace {

constexpr std::size_t kMostReplayed = 1000;

webhooks::WebhookRef webhook_of(const Call& call) {
  return {.workspace = call.workspace, .id = {call.id.value_or(Uuid::generate())}};
}

// The statuses of the jobs whose deliveries have the requested one.
Result<std::optional<std::string>> requested_statuses(const http::Request& request) {
  static const std::map<std::string, std::string> kStatuses{{"pending", "{queued,running}"},
                                                            {"delivered", "{succeeded}"},
                                                            {"failed", "{needs_attention}"},
                                                            {"cancelled", "{cancelled}"}};
  const auto status = request.parameter("status");
  if (status && !kStatuses.contains(*status)) {
    return refuse("invalid_parameter",
                  "status is one of pending, delivered, failed and cancelled.");
  }
  return status ? std::optional(kStatuses.at(*status)) : std::nullopt;
}

}  // namespace

Result<> list_webhooks(const Call& call) {
  AID_LET(items, documents::items_of(
                     call.service.database.call("read_webhooks", {call.workspace, std::nullopt})));
  call.respond(http::page_response(std::move(items), SIZE_MAX, "webhook_id"));
  return {};
}

Result<> get_webhook(const Call& call) {
  return call.answer(200, webhooks::read_webhook(call.service.database, webhook_of(call)));
}

Result<> write_webhook(const Call& call) {
  return with_json_body(call, [call](const json::Value& body) {
    return call.answer(
        call.id ? 200 : 201,
        webhooks::write_webhook(call.service.database, call.service.options.destinations,
                                webhook_of(call), !call.id, body, call.key));
  });
}

Result<> delete_webhook(const Call& call) {
  return call.answer(documents::outcome_of(call.service.database.call(
      "delete_webhook", {call.workspace, webhook_of(call).id, call.key})));
}

Result<> rotate_webhook_secret(const Call& call) {
  return with_json_body(
      call,
      [call](const json::Value& body) {
        return call.answer(
            200, webhooks::rotate_secret(call.service.database, webhook_of(call), body, call.key));
      },
      Body::kOptional);
}

Result<> list_deliveries(const Call& call) {
  const http::Request& request = call.request();
  AID_LET(statuses, requested_statuses(request));
  AID_LET(cursor, requested_id(request, "cursor"));
  AID_LET(limit, requested_limit(request));
  AID_TRY(webhooks::read_webhook(call.service.database, webhook_of(call)));
  AID_LET(items, documents::items_of(call.service.database.call(
                     "list_deliveries",
                     {call.workspace, webhook_of(call).id, statuses, cursor, limit + 1})));
  call.respond(http::page_response(std::move(items), limit, "delivery_id"));
  return {};
}

Result<> replay_deliveries(const Call& call) {
  AID_LET(webhook, webhooks::read_webhook(call.service.database, webhook_of(call)));
  if (!json::flag_at(webhook, "enabled")) {
    return refuse("conflict", R"(The webhook is disabled. PATCH it with {"enabled": true} first.)");
  }
  const auto one = call.inner_id ? std::optional(JobId{*call.inner_id}) : std::nullopt;
  AID_LET(items,
          documents::items_of(call.service.database.call(
              "replay_deliveries", {call.workspace, webhook_of(call).id, one, kMostReplayed})));
  if (one && items.empty()) {
    return not_found();
  }
  call.service.outbox_hints.wake();
  return call.answer(202, one ? items.front().as_object()
                              : json::Object{{"replayed", items.size()},
                                             {"has_more", items.size() == kMostReplayed}});
}

}  // namespace aid::api
