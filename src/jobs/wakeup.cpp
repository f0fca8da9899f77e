#include "jobs/wakeup.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/json.h"
#include "base/text.h"

namespace aid::jobs {
namespace {

constexpr int kContractVersion = 1;
constexpr std::size_t kLongestBody = 4096;

bool is_event_type(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return is_alphanumeric(c) || c == '.' || c == '_';
  });
}

}  // namespace

std::string encode(const Wakeup& wakeup) {
  return json::serialize(json::Object{{"v", kContractVersion},
                                      {"eventId", wakeup.event.text()},
                                      {"eventType", wakeup.event_type},
                                      {"workspaceId", wakeup.workspace.text()},
                                      {"backgroundJobId", wakeup.job.text()}});
}

Result<Wakeup> decode_wakeup(std::string_view body) {
  if (body.size() > kLongestBody) {
    return fail(Fault::kInvalid, "message_too_large");
  }
  const auto message = json::parse_object(from_base64(trim(body)).value_or(std::string(body)));
  if (!message) {
    return fail(Fault::kInvalid, "message_not_json");
  }
  if (json::integer_at(*message, "v") != kContractVersion) {
    return fail(Fault::kInvalid, "message_version_unknown");
  }
  const auto event = EventId::parse(json::string_at(*message, "eventId"));
  const auto workspace = WorkspaceId::parse(json::string_at(*message, "workspaceId"));
  const auto job = JobId::parse(json::string_at(*message, "backgroundJobId"));
  const std::string_view event_type = json::string_at(*message, "eventType");
  if (!event || !workspace || !job || !is_event_type(event_type)) {
    return fail(Fault::kInvalid, "message_ids_malformed");
  }
  return Wakeup{
      .event = *event, .event_type = std::string(event_type), .workspace = *workspace, .job = *job};
}

}  // namespace aid::jobs
