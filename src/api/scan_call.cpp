#include "contracts/scan_call.h"

#include <fmt/core.h>

#include "api/parameters.h"
#include "api/problems.h"
#include "api/routes.h"
#include "api/upload_body.h"
#include "tenants/workspace.h"

namespace aid::api {
namespace {

// For each step that the scan server takes at once, and on top of the time that a scan may take.
constexpr Duration kScanServerPatience = std::chrono::seconds(10);

// One scan call, from its first byte to its answer. The next piece is read only once the last has
// been passed on. Whatever waits for its next step keeps it alive, and its end hangs up on the scan
// server, which then drops the file.
class ScanFlow : public std::enable_shared_from_this<ScanFlow> {
 public:
  ScanFlow(Call call, json::Object order, std::unique_ptr<UploadBody> body)
      : call_(std::move(call)), order_(std::move(order)), body_(std::move(body)) {}

  void begin() {
    relay_->open(call_.service.options.scan_server,
                 fmt::format("{}?workspace={}&least_size={}", scan_call::kPath,
                             call_.workspace.text(), body_->least_size()),
                 Deadline::after(kScanServerPatience), then());
  }

 private:
  http::Relay::Done then() {
    return [self = shared_from_this()](const Result<std::optional<http::Response>>& step) {
      self->check(self->go_on(step));
    };
  }

  Result<> go_on(const Result<std::optional<http::Response>>& step) {
    if (!step) {
      return step.error().code == "relay_cancelled"
                 ? refuse("incomplete_request", "The connection closed before the verdict.")
                 : no_verdict(step.error().detail);
    }
    if (const std::optional<http::Response>& answer = *step) {
      return pass_on(*answer);
    }
    if (sha256_) {
      return no_verdict("it asked for more than the file");
    }
    call_.exchange->read_body(
        [self = shared_from_this()](http::BodyPiece piece) { self->check(self->consume(piece)); });
    return {};
  }

  Result<> consume(http::BodyPiece piece) {
    const Duration timeout = call_.service.options.scan_timeout;
    // Otherwise a few slow senders could keep every slot.
    if (since(began_) > timeout) {
      return refuse("request_timeout",
                    fmt::format("The file must arrive within {} ms.", timeout.count()));
    }
    std::string bytes;
    AID_TRY(body_->feed(piece, [&](std::string_view of_file) {
      hasher_.update(of_file);
      bytes += of_file;
      return Result<>();
    }));
    // A form names its file before the file's first byte.
    if (!order_.empty() && !body_->name().empty()) {
      order_["name"] = body_->name();
      bytes.insert(0, json::serialize(order_) + '\n');
      order_.clear();
    }
    if (!piece.is_last) {
      relay_->send(std::move(bytes), Deadline::after(kScanServerPatience), then());
      return {};
    }
    AID_TRY(body_->verify(sha256_.emplace(hasher_.finish())));
    relay_->finish(std::move(bytes), Deadline::after(timeout + kScanServerPatience), then());
    call_.exchange->on_hangup([weak = std::weak_ptr(relay_)] {
      if (const auto relay = weak.lock()) {
        relay->cancel();
      }
    });
    return {};
  }

  Result<> pass_on(const http::Response& answer) {
    json::Object said = json::parse_object(answer.body).value_or(json::Object());
    if (answer.status >= 400 && json::string_at(said, "type").starts_with("urn:aid:problem:")) {
      http::Response problem{.status = answer.status,
                             .headers = {{"Content-Type", "application/problem+json"}},
                             .body = answer.body};
      const auto pause = http::value_of(answer.headers, "retry-after");
      call_.respond(pause ? std::move(problem).with("Retry-After", *pause) : problem);
      return {};
    }
    const std::string_view status = json::string_at(said, "security_status");
    if (answer.status != 200 || status.empty() || !sha256_) {
      return no_verdict("it does not answer as `aid scan-server` does");
    }
    if (status == "clean" && json::string_at(said, "sha256") != sha256_->hex()) {
      return no_verdict("it has scanned other bytes than it was sent");
    }
    json::Object verdict{
        {"name", body_->name()}, {"size", body_->size()}, {"sha256", sha256_->hex()}};
    verdict.insert(said.begin(), said.end());
    return call_.answer(200, verdict);
  }

  [[nodiscard]] std::unexpected<Error> no_verdict(std::string_view why) const {
    return fail(Fault::kUnavailable, "scanner_unavailable",
                fmt::format("the scan server at {} (AID_SCAN_SERVER_ADDRESS) gave no verdict: {}",
                            call_.service.options.scan_server.text(), why));
  }

  void check(const Result<>& step) const {
    if (!step) {
      call_.respond(problem_for(step.error()));
    }
  }

  Call call_;
  // The first line of the relayed body. Empty once it is sent.
  json::Object order_;
  std::unique_ptr<UploadBody> body_;
  std::shared_ptr<http::Relay> relay_ = call_.exchange->make_relay();
  Instant began_ = now();
  Hasher hasher_;
  // Once the whole file is here.
  std::optional<Digest> sha256_;
};

}  // namespace

Result<> post_scan(const Call& call) {
  AID_LET(password, requested_password(call.request()));
  AID_LET(workspace, tenants::read_workspace(call.service.database, call.workspace));
  AID_TRY(password.empty() ? Result<>() : require_passwords_accepted(workspace));
  AID_LET(body, UploadBody::begin(call.request(), limit_of_a_file(call.largest_upload)));
  std::make_shared<ScanFlow>(call, json::Object{{"password", password}, {"policy", workspace}},
                             std::move(body))
      ->begin();
  return {};
}

}  // namespace aid::api
