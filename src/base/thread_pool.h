#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/interface.h"

namespace aid {

// Threads for work that blocks. Tasks start in the order in which they were posted.
class ThreadPool : Pinned {
 public:
  explicit ThreadPool(std::size_t threads);
  ~ThreadPool() { stop(); }

  void post(std::function<void()> task);
  // Returns once every task posted so far has run. Later ones are dropped.
  void stop();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace aid
