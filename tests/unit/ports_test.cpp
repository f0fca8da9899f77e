#include "local/ports.h"

#include <gtest/gtest.h>

#include <set>

#include "support/helpers.h"

namespace aid::local {
namespace {

TEST(Ports, NoneIsGivenTwiceThoughNothingListensYet) {
  // Chance alone would repeat one of so many.
  constexpr std::size_t kAsked = 500;
  std::set<std::uint16_t> given;
  for (std::size_t asked = 0; asked < kAsked; ++asked) {
    given.insert(test::must(any_free_address("127.0.0.1")).port);
  }
  EXPECT_EQ(given.size(), kAsked);
}

}  // namespace
}  // namespace aid::local
