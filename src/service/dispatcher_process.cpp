#include "base/log.h"
#include "db/listener.h"
#include "jobs/dispatcher.h"
#include "jobs/heartbeat.h"
#include "service/lifecycle.h"
#include "service/metrics_listener.h"
#include "service/processes.h"
#include "service/wiring.h"

namespace aid::service {

Result<> run_dispatcher(const Settings& settings) {
  const StopSignals stop;
  AID_LET(url, settings.required("AID_DATABASE_URL"));
  AID_LET(database, connect(url, db::Principal::kDispatcher, 2));
  AID_LET(queue, make_queue(settings, *database));
  jobs::Dispatcher dispatcher(*database, *queue,
                              {.claim = settings.duration("AID_LEASE"),
                               .relays = settings.text("AID_QUEUE") == "postgres"});
  const auto metrics =
      serve_metrics(settings, *database, [&] { return jobs::readiness(dispatcher.faults()); });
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

}  // namespace aid::service
