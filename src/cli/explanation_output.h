#pragma once

#include "base/json.h"

namespace aid::cli {

// What reconcile::explain has returned, for a person to read.
void print_explanations(const json::Array& items);

}  // namespace aid::cli
