#pragma once

#include "adapters/objects/object_service.h"

// A plain DELETE may only hide an object. These also delete what the service keeps under its key.
namespace aid::adapters {

// See BlobStore::remove. Nothing records such a blob, so it is not hidden if the service shows
// beforehand that its bytes would stay: it is then still an orphan for a later run.
[[nodiscard]] Result<> remove_object(ObjectService& service, const ListedBlob& blob);

// See BlobStore::erase. `head` is the answer for the current object, if there is one.
[[nodiscard]] Result<std::optional<KeptCopy>> erase_object(
    ObjectService& service, const std::string& key, const std::optional<web::Response>& head);

}  // namespace aid::adapters
