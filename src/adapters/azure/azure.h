#pragma once

#include <memory>

#include "adapters/web/credential.h"
#include "contracts/blob_store.h"
#include "contracts/queue.h"

// Both check the settings, and make no call until they are used. The account's key opens
// everything, so unless `allows_shared_key` it is refused for any server but this machine.
namespace aid::adapters {

[[nodiscard]] Result<std::unique_ptr<Queue>> make_azure_queue(const web::Lookup& settings,
                                                              bool allows_shared_key);
[[nodiscard]] Result<std::unique_ptr<BlobStore>> make_azure_store(const web::Lookup& settings,
                                                                  bool allows_shared_key);

}  // namespace aid::adapters
