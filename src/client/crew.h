#pragma once

#include <mutex>
#include <thread>
#include <vector>

#include "client/api_client.h"

namespace aid::client {

// Works through a series with `width` threads, each on a connection of its own.
//
//   next(api)             -> Result<std::optional<Item>>, which is empty at the end
//   work(api, item)       -> Result<Done>
//   conclude(item, done)  -> Result<>
//
// Only `work` runs on several threads at once. The first fault ends the run. Nothing is kept of an
// item that is done, so memory does not grow with the series.
template <typename Next, typename Work, typename Conclude>
[[nodiscard]] Result<> work_through(const Server& server, std::size_t width, Next next, Work work,
                                    Conclude conclude) {
  std::mutex mutex;
  Result<> outcome;
  const auto serve = [&](std::unique_lock<std::mutex>& lock) -> Result<> {
    for (ApiClient api(server); outcome;) {
      AID_LET(item, next(api));
      if (!item) {
        break;
      }
      lock.unlock();
      const auto done = work(api, *item);
      lock.lock();
      AID_TRY(done);
      AID_TRY(conclude(*item, *done));
    }
    return {};
  };
  std::vector<std::jthread> threads(width);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      std::unique_lock lock(mutex);
      if (Result<> served = serve(lock); outcome) {
        outcome = std::move(served);
      }
    });
  }
  threads.clear();
  return outcome;
}

// Turns one transfer's "bytes so far" into what has been added, for a sum over many.
[[nodiscard]] inline std::function<void(std::uint64_t)> as_increments(
    const std::function<void(std::uint64_t)>& add) {
  return [&add, most = std::uint64_t{0}](std::uint64_t so_far) mutable {
    if (so_far > most) {
      add(so_far - std::exchange(most, so_far));
    }
  };
}

}  // namespace aid::client
