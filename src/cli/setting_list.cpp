#include "cli/setting_list.h"

#include <array>

#include "base/text.h"

namespace aid::cli {
namespace {

using enum Setting::Type;

constexpr unsigned kForProcesses = unsigned{kForApi} | kForDispatcher | kForWorker;
constexpr unsigned kApi = unsigned{kForApi} | kForLocal;
constexpr unsigned kWorker = unsigned{kForWorker} | kForLocal;
constexpr unsigned kStored = unsigned{kForMigrate} | kForLocal;

constexpr auto kSettings = std::to_array<Setting>({
    {"AID_DATABASE_URL", kSecret, "", "", kForProcesses | kForMigrate | kForOperator,
     "PostgreSQL URL with this command's own login"},
    {"AID_LOG_LEVEL", kChoice, "info", "debug info warning error", kForProcesses | kForLocal,
     "The least that is logged"},
    {"AID_QUEUE", kChoice, "postgres", "postgres", kForDispatcher | kWorker, "The queue"},
    {"AID_BLOB_STORE", kChoice, "file", "file", kApi | kWorker, "The blob store"},
    {"AID_BLOB_DIR", kText, "", "", kApi | kWorker, "The folder of the file store"},

    {"AID_LISTEN", kAddress, "127.0.0.1:8080", "", kApi, "Where the API listens"},
    {"AID_MAX_UPLOAD_SIZE", kSize, "1GiB", "1 1TiB", kApi, "The largest file"},
    {"AID_MAX_CONNECTIONS", kNumber, "4096", "1 1000000", kApi, "The most open connections"},
    {"AID_IDLE_TIMEOUT", kDuration, "60s", "100ms 1d", kApi, "How long a client may stall"},

    {"AID_LEASE", kDuration, "30s", "100ms 1d", kForDispatcher | kWorker,
     "How soon the work of a crashed process is taken over"},
    {"AID_WORKER_SLOTS", kNumber, "16", "1 1024", kWorker, "Jobs that one worker runs at once"},
    {"AID_SCAN_ENGINE", kChoice, "clamd", "clamd icap development", kForWorker, "The scanner"},
    {"DEPLOYMENT_ENVIRONMENT", kChoice, "production",
     "local test isolated shared pilot preproduction production", kWorker,
     "What kind of deployment this is"},
    {"ALLOW_UNSAFE_DEVELOPMENT_SCAN_ENGINE", kChoice, "false", "true false", kWorker,
     "Opt in to the development engine; counts only in local, test and isolated"},

    {"AID_MAX_ATTEMPTS", kNumber, "5", "1 1000", kStored, "How often a scan may start"},
    {"AID_RETRY_BACKOFF", kDuration, "5s", "0 1d", kStored,
     "The delay after a first failed attempt; it doubles"},
    {"AID_ATTEMPT_TIMEOUT", kDuration, "15m", "100ms 1d", kStored, "How long one attempt may run"},

    // Reserved names: checked, so that one environment can serve every release, but not yet read.
    {"AID_URL", kText},
    {"AID_API_KEY", kSecret},
    {"AID_CLAMD_ADDRESS", kText},
    {"AID_MAX_SCAN_SIZE", kSize, "100MiB", "1 1TiB"},
    {"AID_AZURE_CONNECTION_STRING", kSecret},
    {"AID_RECOVERY_GRACE", kDuration, "60s", "0 365d"},
    {"AID_ORPHAN_GRACE", kDuration, "24h", "0 365d"},
    {"AID_RECONCILE_EVERY", kDuration, "60s", "0 365d"},
    {"AID_WEBHOOK_ALLOWED_HOSTS", kText},
});

}  // namespace

std::string Setting::key() const {
  return to_lower(name.starts_with("AID_") ? name.substr(4) : name);
}

std::string Setting::flag() const {
  return "--" + replace_all(key(), "_", "-");
}

std::span<const Setting> all_settings() {
  return kSettings;
}

}  // namespace aid::cli
