#include "service/store_watch.h"

#include <unistd.h>

#include "base/log.h"
#include "base/units.h"

namespace aid::service {
namespace {

using namespace std::chrono_literals;

constexpr Duration kInterval = 2s;
constexpr Duration kLongestCheck = 7s;
constexpr std::string_view kStoreIsDown = "blob_store_unavailable";

// Logs each change.
void repeat(Loop& loop, jobs::StepMonitor& monitor, std::function<Result<>()> check) {
  loop.start([&monitor, run = std::move(check), was_well = true]() mutable {
    const Result<> checked = monitor.watch(run);
    if (std::exchange(was_well, checked.has_value()) && !checked) {
      log::error("store_check_failed", {checked.error()});
    }
    return checked ? kInterval : kInterval / 4;
  });
}

// An upload goes into this folder: for good, or on its way to Azure or S3.
struct Folder {
  std::string_view setting;
  std::string_view fault;
};

Folder folder_of(const Settings& settings) {
  return settings.text("AID_BLOB_STORE") == "file"
             ? Folder{.setting = "AID_BLOB_DIR", .fault = kStoreIsDown}
             : Folder{.setting = "AID_SCRATCH_DIR", .fault = "scratch_unavailable"};
}

}  // namespace

StoreWatch::StoreWatch(BlobStore& store, const Settings& settings)
    : store_checks_({.running = kLongestCheck, .when_hung = kStoreIsDown}),
      folder_checks_({.running = kLongestCheck, .when_hung = folder_of(settings).fault}) {
  repeat(of_store_, store_checks_, [this, &store] {
    is_full_ = store.free_space().value_or(UINT64_MAX) < kMiB;
    return store.check();
  });
  const Folder folder = folder_of(settings);
  repeat(of_folder_, folder_checks_, [folder, path = settings.text(folder.setting)]() -> Result<> {
    if (eaccess(path.c_str(), W_OK | X_OK) != 0) {
      return fail(Fault::kUnavailable, folder.fault,
                  std::string(folder.setting) + " cannot be written: " + last_system_error());
    }
    return {};
  });
}

jobs::Faults StoreWatch::outages() const {
  jobs::Faults found;
  store_checks_.add_fault_to(found);
  folder_checks_.add_fault_to(found);
  return found;
}

jobs::Faults StoreWatch::faults() const {
  jobs::Faults found = outages();
  if (is_full_) {
    found.emplace_back("blob_store_full");
  }
  return found;
}

}  // namespace aid::service
