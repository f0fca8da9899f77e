#pragma once

#include <string_view>

#include "base/ids.h"

namespace aid::documents {

// Who asks for something, as the access log names them.
struct Actor {
  // For a link or a ticket, the key that made it.
  KeyId key;
  // "key", "link" or "ticket".
  std::string_view via = "key";
};

}  // namespace aid::documents
