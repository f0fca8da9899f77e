#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>

#include "base/log.h"
#include "parsers/target.h"

namespace aid::parsers {
namespace {

constexpr int kVariationsOfACase = 100;

std::size_t up_to(std::size_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, most + 1));
}

// An example with a few ranges replaced: by a word, by any byte, or by another range.
std::string variation_of(const Target& target) {
  std::string input = *rc::gen::elementOf(target.examples);
  for (std::size_t edits = 1 + up_to(2); edits > 0; --edits) {
    const std::array<std::string, 3> pieces{*rc::gen::elementOf(target.words),
                                            std::string(1, static_cast<char>(up_to(255))),
                                            input.substr(up_to(input.size()), up_to(12))};
    input.replace(up_to(input.size()), up_to(1) * up_to(4), pieces.at(up_to(2)));
  }
  return input;
}

class Parser : public ::testing::TestWithParam<Target> {};

TEST_P(Parser, KeepsItsPropertiesOnVariedExamples) {
  log::configure("test", "off");
  std::array<int, 2> refused_and_accepted{};
  EXPECT_TRUE(rc::check([&] {
    for (int i = 0; i < kVariationsOfACase; ++i) {
      const std::string input = variation_of(GetParam());
      RC_LOG() << rc::toString(input) << '\n';
      ++refused_and_accepted.at(GetParam().check(input) ? 1 : 0);
    }
  }));
  // Otherwise the properties of one side would not have been asked.
  EXPECT_GT(std::ranges::min(refused_and_accepted), 50);
}

INSTANTIATE_TEST_SUITE_P(, Parser, ::testing::ValuesIn(all_targets()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace aid::parsers
