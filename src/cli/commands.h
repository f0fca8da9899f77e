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
  std::string suggested_data_dir;
  std::string name;
  std::string label;
  std::string workspace;
  std::string key;
  std::vector<std::string> scopes;
  std::string scanner;
  std::string kind = "scan";
  std::string id;
  std::string version;
  std::vector<std::string> statuses;
  std::string reason;
  std::string threat;
  std::string since;
  std::string until;
  std::string only_kind;
  std::vector<std::string> ids;
  std::size_t limit = 50;
  std::size_t samples = 10;
  std::string every;
  std::string max_stored_bytes;
  std::string max_backlog;
  std::vector<std::string> files;
  std::string document;
  std::string reference;
  std::string folder;
  std::string prefix;
  std::string output;
  std::string target;
  std::string credentials;
  std::size_t parallel = 16;
  std::optional<std::uint16_t> port;

  bool json = false;
  bool dry_run = false;
  bool all = false;
  bool remove = false;
  bool repair = false;
  bool delete_orphans = false;
  bool allow_mass_deletion = false;
  bool verify_blobs = false;
  bool lift_freeze = false;
  bool trust_sizes = false;
  bool no_wait = false;
  bool follow_links = false;
  bool is_confirmed = false;
};

struct Invocation {
  Settings settings;
  Arguments arguments;
};

// For a command that has printed what it found. The program ends with status 3.
[[nodiscard]] inline std::unexpected<Error> found_something() {
  return fail(Fault::kConflict, "found_something");
}

[[nodiscard]] int run_command_line(int count, const char* const* words);

[[nodiscard]] Result<> run_api(const Invocation& invocation);
[[nodiscard]] Result<> run_dispatcher(const Invocation& invocation);
[[nodiscard]] Result<> run_worker(const Invocation& invocation);
[[nodiscard]] Result<> run_scan_worker(const Invocation& invocation, ScanEngine& engine);
[[nodiscard]] Result<> run_console(const Invocation& invocation);
[[nodiscard]] Result<> run_scan(const Invocation& invocation);
[[nodiscard]] Result<> run_upload(const Invocation& invocation);
[[nodiscard]] Result<> run_download(const Invocation& invocation);
[[nodiscard]] Result<> run_import(const Invocation& invocation);
[[nodiscard]] Result<> run_sample_config(const Invocation& invocation);
[[nodiscard]] Result<> run_workspace_delete(const Invocation& invocation);
[[nodiscard]] Result<> run_local(const Invocation& invocation);
[[nodiscard]] Result<> run_migrate(const Invocation& invocation);
[[nodiscard]] Result<> run_workspace_create(const Invocation& invocation);
[[nodiscard]] Result<> run_workspace_list(const Invocation& invocation);
[[nodiscard]] Result<> run_key_create(const Invocation& invocation);
[[nodiscard]] Result<> run_key_list(const Invocation& invocation);
[[nodiscard]] Result<> run_key_revoke(const Invocation& invocation);
[[nodiscard]] Result<> run_rescan(const Invocation& invocation);
[[nodiscard]] Result<> run_recheck(const Invocation& invocation);
[[nodiscard]] Result<> run_workspace_quota(const Invocation& invocation);
[[nodiscard]] Result<> run_provision(const Invocation& invocation);
[[nodiscard]] Result<> run_blobs_copy(const Invocation& invocation);
[[nodiscard]] Result<> run_maintain(const Invocation& invocation);
[[nodiscard]] Result<> run_reconcile(const Invocation& invocation);
[[nodiscard]] Result<> run_doctor(const Invocation& invocation);
[[nodiscard]] Result<> run_restore(const Invocation& invocation);
[[nodiscard]] Result<> run_job_list(const Invocation& invocation);
[[nodiscard]] Result<> run_job_explain(const Invocation& invocation);
[[nodiscard]] Result<> run_job_acknowledge(const Invocation& invocation);
[[nodiscard]] Result<> run_job_retry(const Invocation& invocation);
[[nodiscard]] Result<> run_job_pause(const Invocation& invocation);
[[nodiscard]] Result<> run_job_resume(const Invocation& invocation);
[[nodiscard]] Result<> run_poison_list(const Invocation& invocation);
[[nodiscard]] Result<> run_poison_save(const Invocation& invocation);

}  // namespace aid::cli
