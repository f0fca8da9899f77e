#include "scan_server/calls.h"

#include "base/ids.h"
#include "base/text.h"
#include "contracts/scan_call.h"
#include "tenants/scan_policy.h"

namespace aid::scan_server {
namespace {

std::unexpected<Error> malformed_call() {
  return fail(Fault::kInvalid, "malformed_request",
              "This is the scan server, which only AID's API calls. Send files to the API.");
}

http::Response refusal_for(const Error& error) {
  if (error.code == kBusy) {
    return http::problem(429, error.code, error.detail).with("Retry-After", "1");
  }
  if (error.code == kOutage) {
    return http::problem(503, error.code, error.detail).with("Retry-After", "5");
  }
  return http::problem(error.code == kTooLarge ? 413 : 400, error.code, error.detail);
}

// One call, from its first byte to its answer. Whatever waits for its next step keeps it alive.
class IncomingCall : public std::enable_shared_from_this<IncomingCall> {
 public:
  IncomingCall(Scanner& scanner, http::ExchangePtr exchange, std::unique_ptr<Submission> submission)
      : scanner_(scanner), exchange_(std::move(exchange)), submission_(std::move(submission)) {}

  void read_next() {
    exchange_->read_body([self = shared_from_this()](http::BodyPiece piece) {
      if (const Result<> consumed = self->consume(piece); !consumed) {
        self->respond(refusal_for(consumed.error()));
      }
    });
  }

 private:
  Result<> consume(http::BodyPiece piece) {
    if (!order_) {
      AID_TRY(read_first_line(piece.bytes));
    }
    AID_TRY(submission_->append(piece.bytes));
    if (!piece.is_last) {
      read_next();
      return {};
    }
    return order_ ? examine(*order_) : malformed_call();
  }

  // Takes what belongs to it from the front of `bytes`.
  Result<> read_first_line(std::string_view& bytes) {
    const bool ends_here = bytes.contains('\n');
    const auto [line, rest] = cut(bytes, '\n');
    bytes = rest;
    first_line_ += line;
    if (first_line_.size() > scan_call::kLongestFirstLine) {
      return malformed_call();
    }
    if (ends_here) {
      order_ = json::parse_object(first_line_);
      return order_ && has_only_texts_in_lists(json::object_at(*order_, "policy"))
                 ? Result<>()
                 : malformed_call();
    }
    return {};
  }

  // A stored policy is trusted to be well formed, and this one has come over the network.
  static bool has_only_texts_in_lists(const json::Object& policy) {
    return std::ranges::all_of(policy, [](const auto& member) {
      const json::Array* list = member.value().if_array();
      return list == nullptr ? !member.value().is_object()
                             : std::ranges::all_of(*list, &json::Value::is_string);
    });
  }

  Result<> examine(const json::Object& order) {
    const std::stop_source hangup;
    exchange_->on_hangup([hangup] { hangup.request_stop(); });
    const json::Object& policy = json::object_at(order, "policy");
    const auto stored = tenants::FilePolicy::from_stored(policy);
    const auto examined = submission_->examine(
        {.name = std::string(json::string_at(order, "name")),
         .password = std::string(json::string_at(order, "password")),
         .policy = tenants::policy_of(stored),
         .most_pixels = static_cast<std::uint64_t>(
             json::integer_at(policy, "max_pixels").value_or(formats::kUsualMostPixels))},
        hangup.get_token());
    if (!examined && !is_caused_by_the_file(examined.error())) {
      return std::unexpected(examined.error());
    }
    const scan::Part file = examined ? examined->report.parts.front() : scan::Part();
    json::Object answer = scan::verdict_as_json(examined, scanner_.engine_name());
    answer["media_type"] = json::string_or_null(unless_empty(file.media_type));
    answer["sha256"] = json::string_or_null(unless_empty(file.sha256));
    respond(http::json_response(200, answer));
    return {};
  }

  // The slot is free before the caller can send its next file.
  void respond(http::Response response) {
    submission_.reset();
    exchange_->respond(std::move(response));
  }

  Scanner& scanner_;
  http::ExchangePtr exchange_;
  std::unique_ptr<Submission> submission_;
  std::string first_line_;
  std::optional<json::Object> order_;
};

Result<> begin_call(Scanner& scanner, const http::ExchangePtr& exchange) {
  const http::Request& request = exchange->request();
  const auto workspace = WorkspaceId::parse(request.parameter("workspace").value_or(""));
  const auto least_size = parse_unsigned(request.parameter("least_size").value_or(""));
  if (request.method != "POST" || request.path != scan_call::kPath || !workspace || !least_size) {
    return malformed_call();
  }
  const capacity::Claimant at_once{.party = workspace->text(), .deadline = Deadline::after({})};
  AID_LET(submission, scanner.admit(Way::kScanCall, at_once));
  AID_TRY(submission->expect(*least_size));
  std::make_shared<IncomingCall>(scanner, exchange, std::move(submission))->read_next();
  return {};
}

}  // namespace

void answer_call(Scanner& scanner, const http::ExchangePtr& exchange) {
  if (const Result<> begun = begin_call(scanner, exchange); !begun) {
    exchange->respond(refusal_for(begun.error()));
  }
}

}  // namespace aid::scan_server
