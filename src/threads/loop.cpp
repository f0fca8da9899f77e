#include "threads/loop.h"

namespace aid {

void Loop::start(std::function<Duration()> pass) {
  thread_ = std::thread([this, run_pass = std::move(pass)] {
    std::unique_lock lock(mutex_);
    while (!stopping_) {
      woken_ = false;
      lock.unlock();
      const Duration rest = run_pass();
      lock.lock();
      if (rest > Duration::zero()) {
        changed_.wait_for(lock, rest, [this] { return woken_ || stopping_; });
      }
    }
  });
}

void Loop::wake() {
  {
    const std::lock_guard lock(mutex_);
    woken_ = true;
  }
  changed_.notify_one();
}

void Loop::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) {
    thread_.join();
  }
}

}  // namespace aid
