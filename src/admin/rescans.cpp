#include "operations/rescans.h"

#include "admin/choices.h"
#include "admin/routes.h"

namespace aid::admin {
namespace {

Result<std::optional<std::string>> text_in(const json::Input& given) {
  if (given.is_null()) {
    return std::nullopt;
  }
  AID_LET(text, given.label(tenants::kLongestLabel));
  return text;
}

Result<operations::RescanRequest> rescan_request_in(const json::Input& members,
                                                    WorkspaceId workspace) {
  AID_TRY(members.only({"version_id", "status", "reason", "threat", "since", "until", "dry_run"}));
  AID_LET(version_id, text_in(members["version_id"]));
  const auto version = VersionId::parse(version_id.value_or(""));
  if (version_id && !version) {
    return members["version_id"].refuse("must be a UUID");
  }
  AID_LET(statuses, chosen_in(members["status"], {operations::kRescannedStatuses.begin(),
                                                  operations::kRescannedStatuses.end()}));
  AID_LET(reason, text_in(members["reason"]));
  AID_LET(threat, text_in(members["threat"]));
  AID_LET(since, text_in(members["since"]));
  AID_LET(until, text_in(members["until"]));
  AID_LET(is_dry_run, members["dry_run"].is_null() ? false : members["dry_run"].flag());
  return operations::RescanRequest{.versions = {.version = version,
                                                .workspace = workspace,
                                                .since = since.value_or(""),
                                                .until = until.value_or("")},
                                   .statuses = statuses,
                                   .reason = reason,
                                   .threat = threat,
                                   .is_dry_run = is_dry_run};
}

Result<> start_rescans(const Call& call, const json::Input& members) {
  constexpr std::size_t kMostItems = 1000;
  AID_LET(request, rescan_request_in(members, call.workspace));
  request.admin_key = call.admin_key;
  json::Array items;
  AID_LET(count, operations::rescan(call.database, request, [&](const documents::Rescan& one) {
            if (items.size() < kMostItems) {
              items.emplace_back(operations::describe_rescan(one));
            }
          }));
  return call.answer(
      request.is_dry_run ? 200 : 202,
      json::Object{{"count", count}, {"dry_run", request.is_dry_run}, {"items", items}});
}

}  // namespace

Result<> post_rescan(const Call& call) {
  return call.with_body(http::Body::kOptional, start_rescans);
}

}  // namespace aid::admin
