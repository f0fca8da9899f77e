#include "operations/jobs.h"

#include <algorithm>

#include "base/text.h"
#include "db/listener.h"
#include "documents/outcome.h"

namespace aid::operations {
namespace {

constexpr std::string_view kKindWithKeptCopies = "erasure";

Result<> require_kind(db::Database& database, std::string_view kind) {
  AID_LET(rows, database.call("list_kinds", {}));
  std::string known;
  for (const db::Row& row : rows) {
    if (row.text("kind") == kind) {
      return {};
    }
    known += (known.empty() ? "" : ", ") + row.text("kind");
  }
  return fail(Fault::kInvalid, "no_such_kind", "the job kinds are: " + known);
}

Job read_job(const json::Object& record) {
  const auto text = [&](std::string_view name) {
    return std::string(json::string_at(record, name));
  };
  const auto number = [&](std::string_view name) {
    return json::integer_at(record, name).value_or(0);
  };
  return {.id = text("job_id"),
          .kind = text("kind"),
          .status = text("status"),
          .attempts = number("attempts"),
          .max_attempts = number("max_attempts"),
          .age = std::chrono::seconds(number("age_seconds")),
          .last_error = text("last_error"),
          .record = record};
}

KeptCopy read_kept_copy(const json::Object& record) {
  const auto text = [&](std::string_view name) {
    return std::string(json::string_at(record, name));
  };
  return {.version = text("version_id"),
          .workspace = text("workspace_id"),
          .reason = text("reason"),
          .until = unless_empty(text("until")),
          .record = record};
}

template <typename Item>
std::vector<Item> read_first(std::size_t most, const json::Array& records,
                             Item (*read)(const json::Object&)) {
  std::vector<Item> items;
  for (std::size_t i = 0; i < std::min(most, records.size()); ++i) {
    items.push_back(read(records[i].as_object()));
  }
  return items;
}

Result<std::size_t> close_incidents(db::Database& database, std::string_view command,
                                    const Incidents& incidents) {
  constexpr std::size_t kBatch = 1000;
  std::size_t closed = 0;
  for (std::size_t last = kBatch; last == kBatch; closed += last) {
    AID_LET(rows, database.call(command,
                                {incidents ? db::Param::array(*incidents) : std::nullopt, kBatch}));
    last = rows.size();
  }
  return closed;
}

}  // namespace

bool JobFilter::reaches_ended() const {
  return includes_ended || std::ranges::any_of(statuses, [](const std::string& status) {
           return status == "succeeded" || status == "cancelled";
         });
}

Result<JobListing> list_jobs(db::Database& database, const JobFilter& filter) {
  if (filter.kind) {
    AID_TRY(require_kind(database, *filter.kind));
  }
  // The extra one shows whether there are more.
  const std::size_t asked = filter.limit + 1;
  AID_LET(jobs, documents::items_of(database.call(
                    "list_jobs", {filter.reaches_ended(), db::Param::array(filter.statuses),
                                  filter.kind, filter.workspace, asked})));
  JobListing listing{.jobs = read_first(filter.limit, jobs, read_job),
                     .has_more = jobs.size() == asked};
  if (filter.kind == kKindWithKeptCopies) {
    AID_LET(kept,
            documents::items_of(database.call("list_kept_copies", {filter.workspace, asked})));
    listing.kept_copies = read_first(filter.limit, kept, read_kept_copy);
    listing.has_more = listing.has_more || kept.size() == asked;
  }
  return listing;
}

Result<std::optional<std::string>> set_paused(db::Database& database, std::string_view kind,
                                              bool paused) {
  AID_TRY(require_kind(database, kind));
  AID_LET(rows, database.call("pause_kind", {kind, paused}));
  database.notify(db::kOutboxChannel);
  return rows.at(0).optional_text("paused_at");
}

Result<std::size_t> acknowledge_incidents(db::Database& database, const Incidents& incidents) {
  return close_incidents(database, "acknowledge_incidents", incidents);
}

Result<std::size_t> retry_jobs(db::Database& database, const Incidents& incidents) {
  return close_incidents(database, "retry_jobs", incidents);
}

Result<json::Array> chart_verdicts(db::Database& database, Duration step, int steps) {
  return documents::items_of(database.call("chart_verdicts", {step, steps}));
}

}  // namespace aid::operations
