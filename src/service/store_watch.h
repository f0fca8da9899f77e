#pragma once

#include <atomic>

#include "contracts/blob_store.h"
#include "jobs/step_monitor.h"
#include "settings/settings.h"
#include "threads/loop.h"

namespace aid::service {

// Finds out for the API, without any upload, whether one could be stored. It has threads of its
// own, so that asking it never blocks.
class StoreWatch : Pinned {
 public:
  StoreWatch(BlobStore& store, const Settings& settings);

  // What stops downloads or uploads, apart from a full disk.
  [[nodiscard]] jobs::Faults outages() const;
  [[nodiscard]] jobs::Faults faults() const;

 private:
  jobs::StepMonitor store_checks_;
  jobs::StepMonitor folder_checks_;
  std::atomic<bool> is_full_ = false;
  Loop of_store_;
  Loop of_folder_;
};

}  // namespace aid::service
