#include "documents/rescan.h"

#include "base/text.h"
#include "db/listener.h"

namespace aid::documents {
namespace {

std::optional<std::string> like_pattern(std::optional<std::string> glob) {
  if (glob) {
    for (const std::string special : {"\\", "%", "_"}) {
      glob = replace_all(*glob, special, '\\' + special);
    }
    glob = replace_all(*glob, "*", "%");
  }
  return glob;
}

Result<> start(db::Database& database, const RescanFilter& filter, std::vector<Rescan>& rescans) {
  AID_LET(rows, database.call_batch("rescan_versions", rescans.size(),
                                    {db::Param::array(rescans, &Rescan::version),
                                     filter.selection.workspace, filter.admin_key}));
  for (std::size_t i = 0; i < rescans.size(); ++i) {
    rescans[i].successor = rows[i].optional_text("successor_id");
    rescans[i].obstacle = rows[i].optional_text("obstacle");
  }
  database.notify(db::kOutboxChannel);
  return {};
}

}  // namespace

Result<> rescan(db::Database& database, const RescanFilter& filter, bool dry_run,
                const std::function<void(const Rescan&)>& each) {
  const Selection& selection = filter.selection;
  std::optional<std::string> last;
  do {
    AID_LET(rows, database.call("find_rescans",
                                {last, selection.version, selection.workspace, selection.since,
                                 selection.until, db::Param::array(filter.statuses), filter.reason,
                                 like_pattern(filter.threat)}));
    last.reset();
    std::vector<Rescan> found;
    for (const db::Row& row : rows) {
      if (row.is_null("version_id")) {
        last = row.text("next_last");
        continue;
      }
      found.push_back({.version = row.id<VersionId>("version_id"),
                       .workspace = row.id<WorkspaceId>("workspace_id"),
                       .status = row.text("status"),
                       .reason = row.optional_text("reason"),
                       .threat = row.optional_text("threat"),
                       .obstacle = row.optional_text("obstacle")});
    }
    if (!dry_run && !found.empty()) {
      AID_TRY(start(database, filter, found));
    }
    for (const Rescan& one : found) {
      if (!one.obstacle || selection.version) {
        each(one);
      }
    }
  } while (last);
  return {};
}

}  // namespace aid::documents
