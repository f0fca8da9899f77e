#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <mutex>
#include <span>
#include <vector>

#include "base/log.h"
#include "base/result.h"
#include "threads/loop.h"
#include "threads/pace.h"

namespace aid {

// Lets concurrent callers share one call, as in a group commit. A batch is whatever arrived
// since the last one began, and a lone caller waits for nobody.
template <typename Input, typename Output>
class Batcher {
 public:
  // Returns one output for each input, in order.
  using Run = std::function<Result<std::vector<Output>>(std::span<const Input>)>;
  // Called on the batcher's thread, so it must not block.
  using Done = std::function<void(Result<Output>)>;

  // The inputs of one batch are bounded by the callers: one for each open connection.
  explicit Batcher(Run run, Duration longest_pause = {})
      : run_(std::move(run)), pace_(kWorthABatch, longest_pause) {
    loop_.start([this] { return run_batch(); });
  }

  void submit(Input input, Done done) {
    {
      const std::lock_guard lock(mutex_);
      inputs_.push_back(std::move(input));
      callers_.push_back(std::move(done));
    }
    loop_.wake();
  }

  // Waits for the output, so the batcher must not be stopped before its callers. One who is alone
  // makes the call on its own thread, which spares two changes of thread.
  [[nodiscard]] Result<Output> call(Input input) {
    Result<Output> output = waiting_++ == 0 ? run_alone(input) : run_with_others(std::move(input));
    --waiting_;
    return output;
  }

  // Callers that are still waiting get no answer.
  void stop() { loop_.stop(); }

 private:
  static constexpr std::size_t kWorthABatch = 32;

  Result<Output> run_alone(const Input& input) {
    AID_LET(outputs, run_({&input, 1}));
    return std::move(outputs.at(0));
  }

  Result<Output> run_with_others(Input input) {
    const auto promise = std::make_shared<std::promise<Result<Output>>>();
    auto output = promise->get_future();
    submit(std::move(input),
           [promise](Result<Output> done) { promise->set_value(std::move(done)); });
    return output.get();
  }

  Duration run_batch() {
    const Instant began = now();
    std::unique_lock lock(mutex_);
    const auto inputs = std::exchange(inputs_, {});
    const auto callers = std::exchange(callers_, {});
    lock.unlock();

    if (!inputs.empty()) {
      auto outputs = run_(inputs);
      ensure(!outputs || outputs->size() == inputs.size(), "one output for each input");
      for (std::size_t i = 0; i < callers.size(); ++i) {
        callers[i](outputs ? Result<Output>(std::move((*outputs)[i]))
                           : std::unexpected(outputs.error()));
      }
    }
    pace_.rest(inputs.size(), began);
    return std::chrono::hours(1);
  }

  Run run_;
  Pace pace_;
  std::atomic<std::size_t> waiting_ = 0;
  std::mutex mutex_;
  std::vector<Input> inputs_;
  std::vector<Done> callers_;
  Loop loop_;
};

}  // namespace aid
