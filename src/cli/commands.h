#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/settings.h"
#include "contracts/scan_engine.h"

// A kInvalid or kDenied fault ends the program with status 2, and any other with 1.
namespace aid::cli {

// The command line beyond its settings. Each command reads its own members.
struct Arguments {
  std::string data_dir;
  bool json = false;
  std::string name;
  std::string workspace;
  std::string key;
  std::vector<std::string> scopes;
  std::optional<std::uint16_t> port;
  std::string scanner;
  std::string kind = "scan";
  std::string version;
  std::vector<std::string> statuses;
  std::string reason;
  std::string threat;
  std::string since;
  std::string until;
  bool dry_run = false;
  bool watch = false;
};

struct Invocation {
  Settings settings;
  Arguments arguments;
};

[[nodiscard]] int run_command_line(int count, const char* const* words);

[[nodiscard]] Result<> run_api(const Invocation& invocation);
[[nodiscard]] Result<> run_dispatcher(const Invocation& invocation);
[[nodiscard]] Result<> run_worker(const Invocation& invocation);
[[nodiscard]] Result<> run_scan_worker(const Invocation& invocation, ScanEngine& engine);
[[nodiscard]] Result<> run_local(const Invocation& invocation);
[[nodiscard]] Result<> run_migrate(const Invocation& invocation);
[[nodiscard]] Result<> run_workspace_create(const Invocation& invocation);
[[nodiscard]] Result<> run_workspace_list(const Invocation& invocation);
[[nodiscard]] Result<> run_key_create(const Invocation& invocation);
[[nodiscard]] Result<> run_key_list(const Invocation& invocation);
[[nodiscard]] Result<> run_key_revoke(const Invocation& invocation);
[[nodiscard]] Result<> run_rescan(const Invocation& invocation);
[[nodiscard]] Result<> run_recheck(const Invocation& invocation);

}  // namespace aid::cli
