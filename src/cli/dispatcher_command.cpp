#include "base/log.h"
#include "cli/lifecycle.h"
#include "cli/metrics_listener.h"
#include "cli/wiring.h"
#include "db/listener.h"
#include "jobs/dispatcher.h"
#include "jobs/heartbeat.h"

namespace aid::cli {

Result<> run_dispatcher(const Invocation& invocation) {
  const StopSignals stop;
  AID_LET(url, invocation.settings.required("AID_DATABASE_URL"));
  AID_LET(database, connect(url, db::Principal::kDispatcher, 2));
  AID_LET(queue, make_queue(invocation.settings, *database));
  jobs::Dispatcher dispatcher(*database, *queue,
                              {.claim = invocation.settings.duration("AID_LEASE"),
                               .relays = invocation.settings.text("AID_QUEUE") == "postgres"});
  const auto metrics = serve_metrics(invocation.settings, *database,
                                     [&] { return jobs::readiness(dispatcher.faults()); });
  AID_TRY(metrics);

  const jobs::Heartbeat heartbeat(*database, db::Principal::kDispatcher,
                                  [&] { return jobs::Health{.faults = dispatcher.faults()}; });
  jobs::DispatcherService service(dispatcher);
  const db::Listener uploads(url, db::kOutboxChannel, [&] { service.wake(); });
  log::info("started");
  announce_ready();

  stop.wait();
  log::info("stopped");
  return {};
}

}  // namespace aid::cli
