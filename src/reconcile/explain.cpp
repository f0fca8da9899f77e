#include "reconcile/explain.h"

#include <fmt/core.h>

#include "base/text.h"
#include "reconcile/advice.h"

namespace aid::reconcile {

Result<json::Array> explain(db::Database& database, Queue& queue, std::string_view id,
                            Duration grace, const std::string& data_dir) {
  constexpr std::size_t kMostExplained = 10;
  const auto parsed = JobId::parse(trim(id.substr(id.rfind('/') + 1)));
  if (!parsed) {
    return fail(Fault::kInvalid, "invalid_id",
                "ID is the UUID of a job, a version or a document, or the key of a blob");
  }
  AID_LET(flow, measure_flow(database, queue));
  AID_LET(rows, database.call("explain_jobs",
                              {parsed, grace, db::Param::array(flow.short_kinds), kMostExplained}));
  if (rows.empty()) {
    return fail(Fault::kNotFound, "no_such_job",
                "no job, version or document has that id. Finished jobs are pruned, so try the "
                "version's.");
  }

  json::Array items;
  for (const db::Row& row : rows) {
    json::Object item = json::parse_object(row.text("explanation")).value_or(json::Object());
    const Advice advice = advise(item);
    const auto depth =
        flow.depths.find(queue_of_kind(json::string_at(json::object_at(item, "job"), "kind")));
    item["queue_depth"] = depth == flow.depths.end() ? json::Value() : json::Value(depth->second);
    item["state"] = advice.state;
    item["why"] = advice.why;
    item["next_step"] = with_data_dir(advice.next_step, data_dir);
    items.emplace_back(std::move(item));
  }
  return items;
}

std::string with_data_dir(std::string_view text, const std::string& data_dir) {
  std::string result;
  bool is_in_command = false;
  for (const char c : text) {
    if (c == '`' && std::exchange(is_in_command, !is_in_command) && !data_dir.empty()) {
      result += fmt::format(" --data-dir '{}'", replace_all(data_dir, "'", R"('\'')"));
    }
    result += c;
  }
  return result;
}

}  // namespace aid::reconcile
