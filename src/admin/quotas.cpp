#include "admin/routes.h"
#include "base/text.h"
#include "base/units.h"
#include "operations/workspaces.h"

namespace aid::admin {
namespace {

// It takes 1e9 too, which is how some languages write a large number.
std::optional<std::uint64_t> whole_number_in(const json::Value& value) {
  boost::json::error_code refused;
  const auto number = value.to_number<std::uint64_t>(refused);
  return refused ? std::nullopt : std::optional(number);
}

// A member that is left out lifts its limit, as a null does.
Result<operations::Limit> limit_in(const json::Input& given,
                                   std::optional<std::uint64_t> (*parse)(std::string_view),
                                   std::string_view example) {
  if (given.is_null()) {
    return operations::Limit();
  }
  const json::Value& value = given.value();
  const auto most = value.is_string() ? parse(trim(value.get_string())) : whole_number_in(value);
  if (!most || *most > INT64_MAX) {
    return given.refuse(std::string("must be null, or like ").append(example));
  }
  return operations::Limit{most};
}

Result<> answer_with_quota(const Call& call, const operations::QuotaChange& change) {
  AID_LET(quota, operations::change_quota(call.database, call.workspace, change, call.admin_key));
  return call.answer(
      200, json::Object{{"max_stored_bytes", json::number_or_null(quota.max_stored_bytes)},
                        {"max_files", json::number_or_null(quota.max_files)},
                        {"max_backlog", json::number_or_null(quota.max_backlog)}});
}

Result<> replace_quota(const Call& call, const json::Input& members) {
  AID_TRY(members.only({"max_stored_bytes", "max_files", "max_backlog"}));
  AID_LET(stored_bytes, limit_in(members["max_stored_bytes"], parse_size, R"(1000000 or "50GiB")"));
  AID_LET(files, limit_in(members["max_files"], parse_unsigned, "1000"));
  AID_LET(backlog, limit_in(members["max_backlog"], parse_unsigned, "1000"));
  return answer_with_quota(call,
                           {.stored_bytes = stored_bytes, .files = files, .backlog = backlog});
}

}  // namespace

Result<> get_quota(const Call& call) {
  return answer_with_quota(call, {});
}

Result<> put_quota(const Call& call) {
  return call.with_body(http::Body::kRequired, replace_quota);
}

Result<> get_usage(const Call& call) {
  AID_LET(usage, tenants::read_usage(call.database, call.workspace));
  return call.answer(200, usage.to_json());
}

}  // namespace aid::admin
