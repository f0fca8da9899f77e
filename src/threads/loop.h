#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "base/deadline.h"
#include "base/interface.h"

namespace aid {

// A thread around a pass. The pass returns how long to rest before the next one.
class Loop : Pinned {
 public:
  Loop() = default;
  ~Loop() { stop(); }

  void start(std::function<Duration()> pass);
  // Cuts the rest short, or the next one if a pass is running. Callable from any thread.
  void wake();
  // Returns once a running pass has ended. No other will start.
  void stop();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace aid
