#include <gtest/gtest.h>

#include "adapters/postgres/cursor.h"
#include "threads/pace.h"

namespace aid {
namespace {

using namespace std::chrono_literals;

constexpr Instant kStart{1h};

// The pause after a pass of 2 ms that found `items`, `gathering` after the one before it.
Pace::Span pause_after(std::size_t items, Duration gathering) {
  Pace pace(20, 30ms);
  std::ignore = pace.pause_after(0, kStart, kStart);
  return pace.pause_after(items, kStart + gathering, kStart + gathering + 2ms);
}

TEST(Pace, LoneAndSparseWorkNeverWaits) {
  EXPECT_EQ(pause_after(0, 1ms), 0ms);
  EXPECT_EQ(pause_after(1, 1ms), 0ms);
  EXPECT_EQ(pause_after(5, 100ms), 0ms);
}

TEST(Pace, WaitsUntilABatchHasGatheredAndNoLonger) {
  EXPECT_EQ(pause_after(4, 4ms), 18ms);
  EXPECT_EQ(pause_after(2, 10ms), 30ms);
  EXPECT_EQ(pause_after(40, 3ms), 0ms);
}

TEST(QueueCursor, ReachesWhatWasLeftAndSweepsHoweverBusyItIs) {
  adapters::QueueCursor cursor(1s);
  std::vector<Duration> sweeps;
  for (Duration at = 0ms; at <= 3s; at += 10ms) {
    if (const auto lookback = cursor.lookback(kStart + at)) {
      EXPECT_EQ(*lookback, 1min + 510ms);
    } else {
      sweeps.push_back(at);
    }
    cursor.advance(kStart + at, kStart + at + 1ms, 1min);
  }
  EXPECT_EQ(sweeps, (std::vector<Duration>{0s, 1s, 2s, 3s}));
}

TEST(QueueCursor, SlowSweepsAreRarerButStillCome) {
  adapters::QueueCursor cursor(1s);
  cursor.advance(kStart, kStart + 5s, 0ms);
  EXPECT_TRUE(cursor.lookback(kStart + 9s));
  EXPECT_FALSE(cursor.lookback(kStart + 10s));
}

}  // namespace
}  // namespace aid
