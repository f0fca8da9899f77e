#include "api/document_filter.h"
#include "api/parameters.h"
#include "api/problems.h"
#include "api/routes.h"
#include "base/text.h"
#include "base/units.h"

namespace aid::api {

Result<> post_deletion(const Call& call) {
  const http::Request& request = call.request();
  // A filter that went unread would delete more than was meant.
  if (request.has_body()) {
    return refuse("invalid_body", "The filters of a deletion go in the query. Send no body.");
  }
  for (const auto& [name, value] : request.parameters) {
    if (trim(value).empty()) {
      return refuse("invalid_parameter", name + " is empty, and so would select every document.");
    }
    // Whoever writes "6m" means months, and what is deleted is gone for good.
    if (name.starts_with("created_") && parse_duration(value) &&
        to_lower(value).find_first_of("dhs") == std::string::npos) {
      return refuse("invalid_parameter", name + " is a date, a time, or days or hours like 180d.");
    }
  }
  AID_LET(filter, requested_filter(call));
  AID_LET(is_of_all, requested_flag(request, "all"));
  if (filter.empty() && !is_of_all.value_or(false)) {
    return refuse("invalid_parameter", "Give a filter, or all=true to delete every document.");
  }
  const std::string id = Uuid::generate().text();
  AID_LET(items,
          documents::items_of(call.service.database.call(
              "begin_bulk_deletion", {call.workspace, id, json::serialize(filter), call.key})));
  if (items.empty()) {
    return not_found();
  }
  call.service.outbox_hints.wake();
  call.respond(
      http::json_response(202, items.front().as_object()).with("Location", "/v1/deletions/" + id));
  return {};
}

Result<> get_deletion(const Call& call) {
  AID_LET(items, documents::items_of(call.service.database.call(
                     "read_bulk_deletion", {call.workspace, call.id.value_or(Uuid()).text()})));
  return items.empty() ? not_found() : call.answer(200, items.front().as_object());
}

}  // namespace aid::api
