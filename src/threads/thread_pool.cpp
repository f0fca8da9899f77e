#include "threads/thread_pool.h"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace aid {

ThreadPool::ThreadPool(std::size_t threads)
    : pool_(std::make_unique<boost::asio::thread_pool>(threads)) {}

ThreadPool::~ThreadPool() {
  stop();
}

void ThreadPool::post(std::function<void()> task) {
  if (!stopping_) {
    boost::asio::post(*pool_, std::move(task));
  }
}

void ThreadPool::stop() {
  if (!stopping_.exchange(true)) {
    pool_->join();
  }
}

}  // namespace aid
