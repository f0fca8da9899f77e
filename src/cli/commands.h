#pragma once

#include "cli/command_group.h"

namespace aid::cli {

// A new command is a file that defines add_NAME(CommandGroup program), and a line here. The help
// lists them in this order.
#define AID_COMMANDS(X)       \
  X(add_api_command)          \
  X(add_admin_command)        \
  X(add_dispatcher_command)   \
  X(add_worker_command)       \
  X(add_scan_server_commands) \
  X(add_maintain_command)     \
  X(add_console_command)      \
  X(add_local_command)        \
  X(add_scan_command)         \
  X(add_upload_command)       \
  X(add_download_command)     \
  X(add_import_command)       \
  X(add_export_command)       \
  X(add_access_log_command)   \
  X(add_migrate_command)      \
  X(add_workspace_commands)   \
  X(add_key_commands)         \
  X(add_admin_key_commands)   \
  X(add_bucket_commands)      \
  X(add_rescan_command)       \
  X(add_recheck_command)      \
  X(add_doctor_command)       \
  X(add_reconcile_command)    \
  X(add_restore_command)      \
  X(add_job_commands)         \
  X(add_poison_commands)      \
  X(add_provision_command)    \
  X(add_blob_commands)        \
  X(add_sample_config_command)

#define AID_DECLARE_COMMAND(add) void add(CommandGroup program);
AID_COMMANDS(AID_DECLARE_COMMAND)
#undef AID_DECLARE_COMMAND

}  // namespace aid::cli
