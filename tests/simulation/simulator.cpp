#include "simulation/simulator.h"

#include <array>
#include <ctime>
#include <stdexcept>

#include "base/crypto.h"
#include "base/ids.h"

namespace aid::simulation {
namespace {

Simulator*& living() {
  static Simulator* simulator = nullptr;
  return simulator;
}

}  // namespace

Simulator::Simulator(std::uint64_t seed) : seed_(seed), random_(seed) {
  living() = this;
}

Simulator::~Simulator() {
  living() = nullptr;
}

Simulator& Simulator::current() {
  require(living() != nullptr, "a seed is running");
  return *living();
}

bool Simulator::strikes(std::string_view fault) {
  constexpr std::array<std::uint64_t, 4> kPerThousand{0, 15, 50, 150};
  const auto pick =
      static_cast<unsigned char>(sha256(std::to_string(seed_).append(fault)).bytes[0]);
  if (!has_faults_ || below(1000) >= kPerThousand.at(pick % kPerThousand.size())) {
    return false;
  }
  reach(std::string(fault));
  return true;
}

bool Simulator::land_one() {
  if (in_flight_.empty()) {
    return false;
  }
  std::swap(in_flight_[below(in_flight_.size())], in_flight_.back());
  const std::function<void()> effect = std::move(in_flight_.back());
  in_flight_.pop_back();
  effect();
  return true;
}

void Simulator::maybe_stall() {
  if (on_stall && strikes("an actor stalls between two calls")) {
    // Taken away meanwhile, so that stalls do not nest.
    const auto others_go_on = std::exchange(on_stall, nullptr);
    others_go_on();
    on_stall = others_go_on;
  }
}

void Simulator::reach(const std::string& branch) {
  note("  " + branch);
  reached.insert(branch);
}

void Simulator::require(bool holds, const std::string& promise) {
  if (!holds) {
    throw std::runtime_error(promise);
  }
}

// The linker sends the product's calls here.
// NOLINTBEGIN(misc-use-internal-linkage): the linker must see them.
Instant real_now() asm("__real__ZNSt6chrono3_V212steady_clock3nowEv");
Instant simulated_now() asm("__wrap__ZNSt6chrono3_V212steady_clock3nowEv");
Uuid real_id() asm("__real__ZN3aid4Uuid8generateEv");
Uuid simulated_id() asm("__wrap__ZN3aid4Uuid8generateEv");
int real_sleep(const timespec* span, timespec* left) asm("__real_nanosleep");
int simulated_sleep(const timespec* span, timespec* left) asm("__wrap_nanosleep");
// NOLINTEND(misc-use-internal-linkage)

Instant simulated_now() {
  return living() == nullptr ? real_now() : Instant(living()->time());
}

Uuid simulated_id() {
  if (living() == nullptr) {
    return real_id();
  }
  // As the real ones do, they start with their time and ascend.
  living()->pass(Duration(1));
  Uuid id;
  const auto time = static_cast<std::uint64_t>(living()->time().count());
  for (std::size_t i = 0; i < id.bytes.size(); ++i) {
    id.bytes.at(i) = static_cast<std::uint8_t>(i < 6 ? time >> (40 - 8 * i) : living()->below(256));
  }
  return id;
}

int simulated_sleep(const timespec* span, timespec* left) {
  if (living() == nullptr) {
    return real_sleep(span, left);
  }
  living()->pass(Duration(span->tv_sec * 1000 + span->tv_nsec / 1'000'000));
  return 0;
}

}  // namespace aid::simulation
