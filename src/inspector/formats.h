#pragma once

#include "inspector/yield.h"

// Which format some bytes are, judged by the bytes alone.
namespace aid::inspector {

// Opens the item as the container that it starts as, if any, and then whatever lies in the bytes
// which that leaves over: an archive behind a picture, an entry that no directory lists.
void look_into(const Item& item, Yield& yield);

// Whether they start as a container or a program does.
[[nodiscard]] bool looks_like_file(Bytes bytes);

}  // namespace aid::inspector
