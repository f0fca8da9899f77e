#pragma once

#include <functional>
#include <type_traits>
#include <vector>

namespace aid {

// One projection of each item, in order. GCC 12 has no std::ranges::to.
template <typename Items, typename Projection>
[[nodiscard]] auto map(Items&& items, Projection projection) {
  std::vector<std::remove_cvref_t<decltype(std::invoke(projection, *items.begin()))>> mapped;
  mapped.reserve(items.size());
  for (auto&& item : items) {
    mapped.push_back(std::invoke(projection, item));
  }
  return mapped;
}

}  // namespace aid
