#pragma once

#include "base/json.h"
#include "db/database.h"
#include "webhooks/destination.h"

// A workspace's webhooks as the API takes and gives them. A refusal is kInvalid.
namespace aid::webhooks {

using WebhookId = Id<struct WebhookTag>;

struct WebhookRef {
  WorkspaceId workspace;
  WebhookId id;
};

[[nodiscard]] Result<json::Object> read_webhook(db::Database& database, WebhookRef ref);

// These return the webhook. A new secret is in it, this once.
[[nodiscard]] Result<json::Object> write_webhook(db::Database& database,
                                                 const DestinationRule& rule, WebhookRef ref,
                                                 bool is_new, const json::Value& request, KeyId by);
[[nodiscard]] Result<json::Object> rotate_secret(db::Database& database, WebhookRef ref,
                                                 const json::Value& request, KeyId by);

}  // namespace aid::webhooks
