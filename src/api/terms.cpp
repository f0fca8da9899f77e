#include "metadata/terms.h"

#include "api/json_body.h"
#include "api/parameters.h"
#include "api/problems.h"
#include "api/routes.h"
#include "base/encoding.h"
#include "base/text.h"
#include "base/unicode.h"

namespace aid::api {
namespace {

std::string_view kind_of(const Call& call) {
  const std::string_view collection = split(call.request().path, '/').at(1);
  return collection == "people" ? "person" : collection.substr(0, collection.size() - 1);
}

metadata::TermRef term_of(const Call& call) {
  return {.workspace = call.workspace,
          .kind = kind_of(call),
          .id = {call.id.value_or(Uuid::generate())}};
}

}  // namespace

Result<> list_terms(const Call& call) {
  const auto after = from_hex(call.request().parameter("cursor").value_or(""));
  if (!after || !is_utf8(*after) || after->contains('\0')) {
    return refuse("invalid_parameter", "cursor is the next_cursor of an earlier page.");
  }
  AID_LET(limit, requested_limit(call.request()));
  AID_LET(items, metadata::list_terms(call.service.database, call.workspace, kind_of(call), *after,
                                      limit + 1));
  // In hexadecimal, so that a client can put it in a URL as it is.
  json::Value cursor;
  if (items.size() > limit) {
    items.resize(limit);
    cursor = to_hex(items.back().at("name").as_string());
  }
  call.respond(http::json_response(200, {{"items", items}, {"next_cursor", cursor}}));
  return {};
}

Result<> get_term(const Call& call) {
  return call.answer(200, metadata::read_term(call.service.database, term_of(call)));
}

Result<> write_term(const Call& call) {
  return with_json_body(call, [call](const json::Value& body) -> Result<> {
    const metadata::TermRef term = term_of(call);
    AID_TRY(metadata::write_term(call.service.database, term, !call.id, body));
    return call.answer(call.id ? 200 : 201, metadata::read_term(call.service.database, term));
  });
}

Result<> delete_term(const Call& call) {
  return call.answer(metadata::delete_term(call.service.database, term_of(call)));
}

}  // namespace aid::api
