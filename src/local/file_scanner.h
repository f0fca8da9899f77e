#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "contracts/scan_engine.h"
#include "local/clamd.h"
#include "local/supervisor.h"
#include "scan/inspector.h"
#include "scan/report.h"
#include "settings/settings.h"

namespace aid::local {

// Examines files of this machine, with no database and no server. Where the settings name no
// scanner, it runs a private clamd for as long as it lives.
class FileScanner : Pinned {
 public:
  // The caller has one thread.
  [[nodiscard]] static Result<std::unique_ptr<FileScanner>> start(Settings settings);

  [[nodiscard]] std::string_view engine_name() const { return engine_->name(); }
  // How many files are worth examining at once.
  [[nodiscard]] std::size_t concurrency() const { return inspector_->capacity().limits.files(); }

  // Callable from any thread. A file that changes meanwhile has no report.
  [[nodiscard]] Result<scan::Report> examine(const std::string& path, std::string name,
                                             std::string password,
                                             const std::stop_token& interrupted) const;

 private:
  // Before the supervisor, so that clamd has stopped when its folder goes.
  std::optional<PrivateClamd> clamd_;
  Supervisor supervisor_;
  std::unique_ptr<ScanEngine> engine_;
  std::unique_ptr<scan::Inspector> inspector_;
  Duration timeout_{};
};

}  // namespace aid::local
