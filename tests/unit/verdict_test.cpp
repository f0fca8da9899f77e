#include "scan/verdict.h"

#include <gtest/gtest.h>

#include "scan/answer.h"
#include "scan/policy.h"

namespace aid::scan {
namespace {

const ScanReport kLockedPdf{.reason = "encrypted", .stopped_at = StoppedAt::kEncryptedPdf};
const ScanReport kLockedZip{.reason = "encrypted"};
const ScanReport kTooMany{.reason = "too_many_members", .stopped_at = StoppedAt::kUnpackingLimit};

// The threat, the reason or "clean", and then the way to the part that decided.
std::string told(const Decision& decision) {
  std::string text = decision.threat.value_or(decision.reason.value_or("clean"));
  for (const std::string& name : decision.where) {
    text += " > " + name;
  }
  return text;
}

std::string verdict_on(std::vector<Part> parts) {
  return told(decide({.parts = std::move(parts)}));
}

TEST(Verdict, TheWorstOutcomeDecidesAtItsDeepestPart) {
  EXPECT_EQ(verdict_on({{}, {.name = "a"}}), "clean");
  EXPECT_EQ(verdict_on({{.threat = "T"},
                        {.name = "a", .obstacle = Obstacle::kEncrypted},
                        {.name = "b", .threat = "T"},
                        {.name = "c", .threat = "U"},
                        {.parent = 2},
                        {.parent = 4, .name = "d", .threat = "V"}}),
            "V > b > d");
  EXPECT_EQ(verdict_on({{.alerts = {kTooMany}},
                        {.name = "a", .obstacle = Obstacle::kDamaged},
                        {.name = "b", .obstacle = Obstacle::kEncrypted}}),
            "encrypted > b");
}

TEST(Verdict, ADecryptedPartExcusesOnlyItselfAndWhatWasOpenedAroundIt) {
  const Part archive{.opening = Opening::kArchive, .alerts = {kLockedPdf}};
  const Part restricted{.name = "a", .opening = Opening::kDecryptedPdf, .alerts = {kLockedPdf}};
  EXPECT_EQ(verdict_on({archive, restricted}), "clean");
  EXPECT_EQ(verdict_on({archive, restricted, {.name = "b", .alerts = {kLockedPdf}}}),
            "encrypted > b");
  EXPECT_EQ(verdict_on({archive, {.name = "b"}}), "encrypted");
  EXPECT_EQ(verdict_on({{.alerts = {kLockedPdf}}, restricted}), "encrypted");
  EXPECT_EQ(verdict_on({{.opening = Opening::kArchive, .alerts = {kLockedZip}}, restricted}),
            "encrypted");
  EXPECT_EQ(verdict_on({{.opening = Opening::kDecryptedOffice, .alerts = {kLockedPdf}}}),
            "encrypted");
}

TEST(Verdict, AListedFileTakesOnlyItsOwnPartsWithIt) {
  const Part allowed{.name = "a", .is_allowed = true};
  const Part inside{.parent = 1, .name = "b", .threat = "T"};
  EXPECT_EQ(verdict_on({{}, allowed, inside}), "clean");
  EXPECT_EQ(verdict_on({{}, allowed, inside, {.name = "c", .threat = "T"}}), "T > c");
  EXPECT_EQ(verdict_on({{}, allowed, {.parent = 1, .obstacle = Obstacle::kEncrypted}}),
            "encrypted > a");
}

TEST(Policy, RefusesAfterTheScanAndHidesNoThreat) {
  const auto refused = [](Part part) {
    part.size = 1;
    return apply({.admits_type = [](std::string_view) { return false; }}, {.parts = {part}}, {});
  };
  EXPECT_EQ(told(refused({})), "type_not_allowed");
  EXPECT_EQ(told(refused({.threat = "T"})), "T");
  EXPECT_EQ(told(refused({.obstacle = Obstacle::kTooLarge})), "too_large");
  EXPECT_TRUE(refused({}).is_by_setting);
  EXPECT_TRUE(refused({.obstacle = Obstacle::kTooLarge}).is_by_setting);
  EXPECT_FALSE(refused({.obstacle = Obstacle::kEncrypted}).is_by_setting);
}

TEST(ChildsAnswer, IsRefusedUnlessItIsATreeWithinTheLimits) {
  using formats::PartRecord;
  const Descriptor file;
  const Descriptor scratch;
  const auto is_believed = [&](const std::vector<PartRecord>& records) {
    return read_answer(
               {reinterpret_cast<const char*>(records.data()), records.size() * sizeof(PartRecord)},
               {.most_bytes = 100, .most_parts = 3, .most_depth = 2}, {.file = &file, .size = 10},
               scratch)
        .has_value();
  };
  const PartRecord whole{.size = 10};
  const PartRecord member{.offset = 90, .size = 10, .is_in_scratch = 1};
  EXPECT_TRUE(is_believed({whole, member, {.size = 5, .parent = 1}}));
  EXPECT_FALSE(is_believed({}));
  EXPECT_FALSE(is_believed({{.size = 9}}));
  EXPECT_FALSE(is_believed({{.size = 10, .is_in_scratch = 1}}));
  EXPECT_FALSE(is_believed({{.size = 10, .is_fragments = 1}}));
  EXPECT_FALSE(is_believed({whole, {.offset = 91, .size = 10, .is_in_scratch = 1}}));
  EXPECT_FALSE(is_believed({whole, {.offset = UINT64_MAX, .size = 2}}));
  EXPECT_FALSE(is_believed({whole, {.parent = 1}}));
  EXPECT_FALSE(is_believed({whole, member, {.parent = 1}, {.parent = 2}}));
  EXPECT_FALSE(is_believed({whole, member, member, member, member}));
  EXPECT_FALSE(is_believed({whole, {.name_size = 1}}));
}

}  // namespace
}  // namespace aid::scan
