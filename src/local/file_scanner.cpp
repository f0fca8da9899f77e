#include "local/file_scanner.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "scan/examine.h"
#include "service/wiring.h"

namespace aid::local {

Result<std::unique_ptr<FileScanner>> FileScanner::start(Settings settings) {
  auto scanner = std::make_unique<FileScanner>();
  if (PrivateClamd::is_wanted(settings)) {
    AID_TRY(PrivateClamd::complete(settings));
    AID_LET(prepared, PrivateClamd::prepare(settings));
    const PrivateClamd& clamd = scanner->clamd_.emplace(std::move(prepared));
    AID_TRY(scanner->supervisor_.start("clamd", clamd.server(), [&] { return clamd.probe(); }));
    settings.set("AID_CLAMD_ADDRESS", clamd.address());
  }
  AID_LET(engine, service::make_scan_engine(settings, true));
  AID_TRY(engine->check());
  AID_LET(inspector, service::start_inspector(settings, engine->name() != "development"));
  scanner->engine_ = std::move(engine);
  scanner->inspector_ = std::move(inspector);
  scanner->timeout_ = settings.duration("AID_ATTEMPT_TIMEOUT");
  return scanner;
}

Result<scan::Report> FileScanner::examine(const std::string& path, std::string name,
                                          std::string password,
                                          const std::stop_token& interrupted) const {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat before{};
  if (!file || fstat(file.get(), &before) != 0) {
    return fail(Fault::kDenied, "unreadable", last_system_error());
  }
  scan::JoinedStream content({.file = &file, .size = static_cast<std::uint64_t>(before.st_size)});
  auto report = scan::examine(
      {.content = content, .file = file, .name = std::move(name), .password = std::move(password)},
      *inspector_, *engine_,
      {.claimant = {.deadline = Deadline::after(timeout_), .abandoned = interrupted},
       .describes_parts = true});
  if (scan::has_changed_since(file, before)) {
    return fail(Fault::kConflict, "file_changed", "it changed while it was read");
  }
  return report;
}

}  // namespace aid::local
