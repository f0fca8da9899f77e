#pragma once

#include <functional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "base/deadline.h"
#include "base/interface.h"

namespace aid::simulation {

// All that one seed decides, and all that comes of it. While one lives, it is also the process's
// clock and its source of ids: see the linker options of aid_simulation.
class Simulator : Pinned {
 public:
  explicit Simulator(std::uint64_t seed);
  ~Simulator();

  [[nodiscard]] static Simulator& current();

  [[nodiscard]] std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
  template <typename Items>
  [[nodiscard]] const auto& any_of(const Items& items) {
    return items[below(items.size())];
  }

  // Whether this fault happens now. Each seed has its own rate for each, and leaves some out, since
  // one that is always there would hide what the others do alone.
  [[nodiscard]] bool strikes(std::string_view fault);
  void stop_faults() { has_faults_ = false; }

  // Since 1970.
  [[nodiscard]] Duration time() const { return time_; }
  void pass(Duration span) { time_ += span; }

  // Something that a caller has given up on, and that may still happen.
  void land_late(std::function<void()> effect) { in_flight_.push_back(std::move(effect)); }
  // False if there is none.
  bool land_one();

  // Where an actor is between two calls. Others may take steps meanwhile.
  std::function<void()> on_stall;
  void maybe_stall();

  // A line of the trace, which a seed must give again exactly.
  void note(std::string line) { trace.push_back(std::move(line)); }
  // A branch that shows the seed to have got somewhere.
  void reach(const std::string& branch);
  // Throws.
  static void require(bool holds, const std::string& promise);

  std::vector<std::string> trace;
  std::set<std::string> reached;

 private:
  std::uint64_t seed_;
  std::mt19937_64 random_;
  Duration time_{1'800'000'000'000};
  bool has_faults_ = true;
  std::vector<std::function<void()>> in_flight_;
};

}  // namespace aid::simulation
