#include "documents/recheck.h"

#include "db/listener.h"

namespace aid::documents {

using namespace std::chrono_literals;

Result<Sweep> begin_sweep(db::Database& database, std::string_view request,
                          const Selection& selection) {
  AID_LET(rows, database.call("begin_sweep", {request, selection.version, selection.workspace,
                                              selection.since, selection.until}));
  return Sweep{.id = rows.at(0).text("sweep_id"), .queued = rows.at(0).integer("queued")};
}

Result<std::optional<Duration>> advance(db::Database& database, Sweep& sweep,
                                        std::uint64_t per_second) {
  constexpr std::uint64_t kStepsPerSecond = 4;
  AID_LET(rows, database.call("advance_sweep", {sweep.id, per_second / kStepsPerSecond + 1}));
  if (rows.empty()) {
    return std::nullopt;
  }
  sweep.queued = rows[0].integer("queued");
  const std::int64_t queued_now = rows[0].integer("queued_now");
  if (queued_now > 0) {
    database.notify(db::kOutboxChannel);
  }
  return rows[0].boolean("is_waiting") ? 1s : Duration(1000 * queued_now / per_second);
}

Result<bool> report_signatures(db::Database& database, std::string_view signatures,
                               Duration recent) {
  AID_LET(rows, database.call("report_signatures", {signatures, recent}));
  return rows.at(0).boolean("are_new");
}

}  // namespace aid::documents
