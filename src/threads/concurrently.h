#pragma once

#include <algorithm>
#include <atomic>
#include <span>
#include <thread>
#include <type_traits>
#include <vector>

namespace aid {

// As `map`, for calls that wait: up to `width` of them run at once.
template <typename Item, typename Call>
[[nodiscard]] auto map_concurrently(std::span<const Item> items, std::size_t width, Call call) {
  std::vector<std::invoke_result_t<Call, const Item&>> results(items.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < items.size(); i = next++) {
      results[i] = call(items[i]);
    }
  };
  std::vector<std::jthread> helpers(std::clamp<std::size_t>(items.size(), 1, width) - 1);
  for (std::jthread& helper : helpers) {
    helper = std::jthread(work);
  }
  work();
  helpers.clear();
  return results;
}

}  // namespace aid
