#include "api/service.h"

#include <fmt/core.h>

#include "base/text.h"
#include "db/listener.h"

namespace aid::api {
namespace {

constexpr Duration kLongestCommitPause = std::chrono::milliseconds(8);

}  // namespace

Service::Service(db::Database& connected, BlobStore& store, Options chosen)
    : database(connected),
      blobs(store),
      options(std::move(chosen)),
      authentication([this](std::span<const std::string> secrets) {
        return tenants::authenticate(database, secrets);
      }),
      commits(
          [this](std::span<const documents::Upload> uploads) {
            auto committed = documents::commit_uploads(database, uploads);
            outbox_hints.wake();
            return committed;
          },
          kLongestCommitPause),
      gate([this](std::span<const documents::GateQuestion> questions) {
        return documents::ask_gate(database, questions);
      }),
      verdicts(connected) {
  // On a thread of its own, so that no upload waits for it.
  outbox_hints.start([this] {
    database.notify(db::kOutboxChannel);
    return std::chrono::hours(1);
  });
}

void Service::stop() {
  authentication.stop();
  blocking.stop();
  dry_runs.stop();
  finisher.stop();
  commits.stop();
  gate.stop();
  verdicts.stop();
  outbox_hints.stop();
}

void Call::respond(http::Response response) const {
  response.headers.insert(response.headers.end(), headers.begin(), headers.end());
  exchange->respond(std::move(response));
}

Result<> Call::answer(int status, const Result<json::Object>& body) const {
  AID_TRY(body);
  respond(http::json_response(status, *body));
  return {};
}

Result<> Call::answer(const Result<>& done) const {
  AID_TRY(done);
  respond({.status = 204});
  return {};
}

std::string public_url(const Call& call) {
  if (!call.service.options.public_url.empty()) {
    return call.service.options.public_url;
  }
  std::string host = call.request().header("host").value_or("");
  std::erase_if(
      host, [](char c) { return !is_alphanumeric(c) && !std::string_view(".-_:[]").contains(c); });
  const bool is_secure =
      call.request().header("x-forwarded-proto").value_or("").starts_with("https");
  return fmt::format("http{}://{}", is_secure ? "s" : "", host);
}

}  // namespace aid::api
