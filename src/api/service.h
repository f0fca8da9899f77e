#pragma once

#include <optional>

#include "api/finisher.h"
#include "api/options.h"
#include "api/rate_limit.h"
#include "api/scan_limit.h"
#include "contracts/blob_store.h"
#include "documents/content_gate.h"
#include "documents/upload.h"
#include "documents/verdict_watcher.h"
#include "http/server.h"
#include "tenants/api_keys.h"
#include "tenants/passes.h"
#include "threads/batcher.h"

namespace aid::api {

// What the routes share. Callable from any thread.
struct Service : Pinned {
  Service(db::Database& connected, BlobStore& store, Options chosen);

  // Ends the threads. Requests that are still under way get no answer.
  void stop();

  db::Database& database;
  BlobStore& blobs;
  Options options;
  ScanLimit scan_limit{database, options.presumed_scan_limit};
  // For file and database calls. Many threads, so that concurrent syncs share a journal commit.
  ThreadPool blocking{32};
  // For what a tenant can make slow, so that it holds up no other kind of request.
  ThreadPool dry_runs{1};
  Finisher finisher;
  RateLimit rate_limit;
  Loop outbox_hints;
  Batcher<std::string, std::optional<tenants::Access>> authentication;
  Batcher<documents::Upload, documents::Commit> commits;
  Batcher<documents::GateQuestion, std::optional<db::Row>> gate;
  documents::VerdictWatcher verdicts;
};

// An authenticated request, as a route gets it, on a thread that may block.
struct Call {
  Service& service;
  http::ExchangePtr exchange;
  WorkspaceId workspace;
  // Who is calling: a key, or a ticket or link that the key has made.
  KeyId key;
  std::shared_ptr<const tenants::Pass> pass;
  // For whatever the answer is.
  http::Pairs headers;
  // The lowest of the deployment's limit, the workspace's and the ticket's.
  std::uint64_t largest_upload = 0;
  bool has_quota = false;
  // The ids in the path, for a route that has them.
  std::optional<Uuid> id;
  std::optional<Uuid> inner_id;

  [[nodiscard]] const http::Request& request() const { return exchange->request(); }
  [[nodiscard]] documents::VersionRef version() const {
    return {.workspace = workspace, .version = {id.value_or(Uuid())}};
  }
  [[nodiscard]] DocumentId document() const { return {id.value_or(Uuid())}; }
  void respond(http::Response response) const;
  // These respond unless they are given a fault, which they return.
  [[nodiscard]] Result<> answer(int status, const Result<json::Object>& body) const;
  [[nodiscard]] Result<> answer(const Result<>& done) const;
};

// Where a browser reaches this API, without a slash at its end.
[[nodiscard]] std::string public_url(const Call& call);

// Answers any request. Does not block.
void handle(Service& service, const http::ExchangePtr& exchange);

}  // namespace aid::api
