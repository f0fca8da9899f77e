#pragma once

#include <list>
#include <mutex>

#include "adapters/defender/container.h"

namespace aid::adapters::defender {

// A harmless blob that waits longer than this means an outage, even if its result comes later.
inline constexpr Duration kLongestSilence = std::chrono::minutes(1);

// What the probes have shown so far.
struct Standing {
  // Of the last round, if that failed.
  std::optional<Error> fault;
  // When the last round that passed began.
  std::optional<Instant> passed_at;
  // Defender has found a threat at the end of this much content. Zero before the first proof.
  std::uint64_t proven_size = 0;
  bool searches_past_encryption = false;
  bool account_keeps_copies = false;
  bool is_probing = false;
  // Set while a harmless blob waits for its result.
  std::optional<Instant> unanswered_since;
};

// Probes Defender in rounds. A result takes longer than a check may, so a round goes on in steps.
//
// A round begins with a harmless blob, which is all that it takes to notice an outage: a Defender
// that has stopped leaves no tag. Each EICAR raises a security alert, so those probes follow only
// until they have passed once. Callable from any thread.
class Prover : Pinned {
 public:
  // `wait` is how long one result may take, and `size` what the first proof is to cover.
  Prover(Container& container, Duration wait, std::uint64_t size)
      : container_(container), wait_(wait), wanted_size_(size) {}

  // Does what is due and needs no waiting, unless another thread is doing that.
  [[nodiscard]] Standing step();
  // Has a round begin after this moment.
  void doubt();
  // Has a proof cover this much content.
  void require_size(std::uint64_t size);

 private:
  struct Probe {
    explicit Probe(Container& container) : blob(container) {}

    Submission blob;
    std::optional<ScanReport> report;
  };

  // The caller of these holds the mutex of the steps. True is the end of the round.
  [[nodiscard]] bool begins_round();
  [[nodiscard]] Result<bool> advance();
  [[nodiscard]] Result<> submit(SizedStream&& file);
  [[nodiscard]] Result<bool> collect_results();
  [[nodiscard]] Result<bool> judge_harmless();
  [[nodiscard]] Result<bool> judge_threats();
  void end_round(const Result<bool>& outcome);
  void sweep();

  Container& container_;
  Duration wait_;

  std::mutex step_mutex_;
  std::list<Probe> probes_;
  Instant began_at_;
  Instant submitted_at_;
  // Of the largest probe with a threat. Zero while the harmless one is out.
  std::uint64_t probed_size_ = 0;
  Instant sweep_at_;
  Backoff backoff_{std::chrono::milliseconds(250), std::chrono::minutes(5)};

  std::mutex mutex_;
  Standing standing_;
  std::uint64_t wanted_size_;
  Instant next_round_at_;
  bool is_in_doubt_ = false;
};

[[nodiscard]] std::unexpected<Error> no_result_for_a_probe();

}  // namespace aid::adapters::defender
