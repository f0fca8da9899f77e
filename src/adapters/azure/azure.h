#pragma once

#include <memory>

#include "adapters/objects/object_service.h"
#include "adapters/web/credential.h"
#include "contracts/blob_store.h"
#include "contracts/queue.h"

// Each checks the settings, and makes no call until it is used. The account's key opens
// everything, so unless `allows_shared_key` it is refused for any server but this machine.
namespace aid::adapters {

[[nodiscard]] Result<std::unique_ptr<Queue>> make_azure_queue(const web::Lookup& settings,
                                                              bool allows_shared_key);
[[nodiscard]] Result<std::unique_ptr<ObjectService>> make_azure_service(
    const web::Lookup& settings, bool allows_shared_key, const std::string& container);
[[nodiscard]] Result<std::unique_ptr<BlobStore>> make_azure_store(const web::Lookup& settings,
                                                                  bool allows_shared_key);

}  // namespace aid::adapters
