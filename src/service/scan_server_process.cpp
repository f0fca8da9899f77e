#include <fmt/format.h>

#include "adapters/scanner/line.h"
#include "base/log.h"
#include "base/text.h"
#include "clamd_proxy/proxy.h"
#include "scan_server/calls.h"
#include "service/lifecycle.h"
#include "service/metrics_listener.h"
#include "service/pooled_server.h"
#include "service/processes.h"
#include "service/wiring.h"
#include "tenants/file_policy.h"

namespace aid::service {
namespace {

Result<formats::Findings> refused_by_the_proxy(const Settings& settings) {
  formats::Findings refused;
  const std::string list = settings.text("AID_PROXY_REFUSE");
  for (const std::string_view name : split(list, ',')) {
    const formats::Findings named = tenants::findings_named(trim(name));
    if (named.empty()) {
      return fail(Fault::kInvalid, "invalid_setting",
                  fmt::format("AID_PROXY_REFUSE takes these, with commas between: {}",
                              fmt::join(tenants::names_of_findings(), ", ")));
    }
    refused |= named;
  }
  return refused;
}

// Clients read the version and the date of the signatures from it, so it is clamd's own.
Result<std::string> version_of_clamd(const std::string& address) {
  const auto deadline = Deadline::after(adapters::kSignOfLife);
  AID_LET(line, adapters::Line::open(address, deadline));
  AID_TRY(line.send("nVERSIONCOMMANDS\n", deadline));
  AID_LET(reply, line.read_until("\n", deadline));
  return std::string(cut(reply, '|').first);
}

// Empty if the settings ask for no proxy.
Result<std::optional<clamd_proxy::Options>> proxy_options(const Settings& settings) {
  const std::string address = settings.text("AID_PROXY_LISTEN");
  const std::string engine = settings.text("AID_SCAN_ENGINE");
  const std::string clamd = settings.text("AID_CLAMD_ADDRESS");
  if (address.empty()) {
    return std::nullopt;
  }
  if (!Address::parse(address) && (!address.contains('/') || address.contains("://"))) {
    return fail(Fault::kInvalid, "invalid_setting",
                "AID_PROXY_LISTEN must be HOST:PORT, or the path of a socket with a slash in it");
  }
  if (engine == "clamd" && address == clamd) {
    return fail(Fault::kInvalid, "invalid_setting",
                "AID_PROXY_LISTEN is AID_CLAMD_ADDRESS: clamd needs an address of its own");
  }
  AID_LET(refused, refused_by_the_proxy(settings));
  AID_LET(folders, clamd_proxy::AllowedFolders::parse(settings.text("AID_PROXY_FOLDERS")));
  return clamd_proxy::Options{
      .address = address,
      .most_connections = affordable_connections(settings.number("AID_MAX_CONNECTIONS")),
      .idle_timeout = settings.duration("AID_IDLE_TIMEOUT"),
      .refused = refused,
      .folders = std::move(folders),
      .version = [engine, clamd] {
        return engine == "clamd" ? version_of_clamd(clamd)
                                 : fmt::format("ClamAV protocol, served by AID with {}", engine);
      }};
}

Result<> listen_for_calls(PooledServer& server, const Settings& settings,
                          scan_server::Scanner& scanner) {
  return server.listen(
      {.address = Address::parse(settings.text("AID_SCAN_SERVER_LISTEN")).value_or(Address()),
       .most_connections = affordable_connections(settings.number("AID_MAX_CONNECTIONS")),
       // The API watches its caller, who may be sending the rest of a form.
       .idle_timeout = scanner.options().timeout + settings.duration("AID_IDLE_TIMEOUT")},
      [&scanner](const http::ExchangePtr& exchange) {
        scan_server::answer_call(scanner, exchange);
      });
}

Result<> serve_scans(const Settings& settings, bool takes_calls) {
  const StopSignals stop;
  AID_LET(for_proxy, proxy_options(settings));
  AID_LET(engine, make_scan_engine(settings));
  const bool is_real = engine->name() != "development";
  AID_LET(inspector, start_inspector(settings, is_real));
  scan_server::Scanner scanner(
      *engine, *inspector,
      {.slots = settings.number("AID_SCAN_SLOTS"),
       .largest_file = is_real ? engine->largest_content() : settings.number("AID_MAX_UPLOAD_SIZE"),
       .timeout = settings.duration("AID_SCAN_TIMEOUT"),
       .scratch_dir = settings.text("AID_SCRATCH_DIR")});
  // A scanner that is only down is waited for.
  if (const auto health = scanner.health(); !health && health.error().fault == Fault::kInvalid) {
    return std::unexpected(health.error());
  }
  const auto metrics = serve_metrics(settings, [&]() -> Result<> {
    AID_TRY(scanner.health());
    return {};
  });
  AID_TRY(metrics);

  std::optional<PooledServer> calls;
  AID_TRY(takes_calls ? listen_for_calls(calls.emplace(scanner.options().slots), settings, scanner)
                      : Result<>());
  AID_LET(proxy, for_proxy ? clamd_proxy::Proxy::start(scanner, std::move(*for_proxy)) : nullptr);
  log::info("started", {{"address", takes_calls ? settings.text("AID_SCAN_SERVER_LISTEN") : ""},
                        {"proxy_address", settings.text("AID_PROXY_LISTEN")},
                        {"slots", scanner.options().slots}});
  announce_ready();

  stop.wait();
  if (calls) {
    calls->begin_drain();
  }
  if (proxy) {
    proxy->begin_drain();
  }
  if (!await_drain(stop, [&] {
        return (calls ? calls->open_connections() : 0) + (proxy ? proxy->open_connections() : 0);
      })) {
    abandon_process("some callers get no verdict");
  }
  log::info("stopped");
  return {};
}

}  // namespace

Result<> run_scan_server(const Settings& settings) {
  return serve_scans(settings, true);
}

Result<> run_clamd_proxy(const Settings& settings) {
  if (settings.text("AID_PROXY_LISTEN").empty()) {
    return fail(Fault::kInvalid, "invalid_setting",
                "the proxy needs an address: give --listen, or set AID_PROXY_LISTEN");
  }
  return serve_scans(settings, false);
}

}  // namespace aid::service
