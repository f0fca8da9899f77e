#pragma once

#include <cstdint>
#include <string>

#include "base/json.h"
#include "contracts/queue.h"

namespace aid::operations {

struct PoisonListing {
  // As reconcile::describe_poison gives them, so without their bodies.
  json::Array messages;
  std::uint64_t depth = 0;
};

[[nodiscard]] Result<PoisonListing> list_poison(Queue& queue, std::size_t limit);

struct SavedPoison {
  std::size_t saved = 0;
  std::size_t removed = 0;
};

// Writes every message to a new private file, one JSON object a line. With `removes` it deletes
// them from the queue, once the file is durable.
[[nodiscard]] Result<SavedPoison> save_poison(Queue& queue, const std::string& path, bool removes);

}  // namespace aid::operations
