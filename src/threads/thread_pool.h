#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "base/interface.h"

namespace boost::asio {
class thread_pool;  // NOLINT(readability-identifier-naming): Asio's name.
}  // namespace boost::asio

namespace aid {

// Threads for work that blocks: Asio's pool, without its headers. Tasks start in the order in
// which they were posted.
class ThreadPool : Pinned {
 public:
  explicit ThreadPool(std::size_t threads);
  ~ThreadPool();

  void post(std::function<void()> task);
  // Returns once every task posted so far has run. Later ones are dropped.
  void stop();

 private:
  std::unique_ptr<boost::asio::thread_pool> pool_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace aid
