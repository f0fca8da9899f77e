// What every ScanEngine must do. An adapter joins by adding its factory at the end.
#include <gtest/gtest.h>

#include <thread>

#include "adapters/development/development_engine.h"
#include "adapters/scanner/probe_files.h"
#include "base/crypto.h"
#include "support/helpers.h"
#include "support/scanners.h"

namespace aid::test {
namespace {

using namespace std::chrono_literals;

class ScanEngineContract : public ::testing::TestWithParam<std::unique_ptr<ScanEngine> (*)()> {
 public:
  [[nodiscard]] ScanReport scan(std::string bytes, std::size_t step = kReadSize) const {
    StringStream content(std::move(bytes), step);
    return must(engine->scan(content, Deadline::after(60s)));
  }

  std::unique_ptr<ScanEngine> engine = GetParam()();
};

TEST_P(ScanEngineContract, HarmlessContentIsCleanAndReadToItsEnd) {
  for (const std::size_t size : {1, 70, 3'000'000}) {
    StringStream content(std::string(size, 'a'));
    const ScanReport report = must(engine->scan(content, Deadline::after(60s)));
    EXPECT_EQ(report.verdict, Verdict::kClean);
    EXPECT_TRUE(report.signatures.has_value());
    EXPECT_TRUE(content.ended());
  }
}

TEST_P(ScanEngineContract, EicarIsMaliciousHoweverItIsSliced) {
  // The digest that its publisher gives.
  EXPECT_EQ(sha256(adapters::eicar()).hex(),
            "275a021bbfb6489e54d471899f7db9d1663fc695ec2fe2a2c4538aabf651fd0f");
  for (const std::size_t step : {1, 7, 68}) {
    const ScanReport report = scan(adapters::eicar(), step);
    EXPECT_EQ(report.verdict, Verdict::kMalicious);
    EXPECT_TRUE(report.threat.has_value());
  }
}

TEST_P(ScanEngineContract, EmptyContentIsUnscannable) {
  const ScanReport report = scan("");
  EXPECT_EQ(report.verdict, Verdict::kUnscannable);
  EXPECT_EQ(report.reason, "empty");
}

TEST_P(ScanEngineContract, FaultOfTheStreamGivesNoVerdictOnItsPrefix) {
  struct Breaking : StringStream {
    using StringStream::StringStream;
    Result<std::size_t> read(std::span<char> buffer) override {
      const auto size = StringStream::read(buffer);
      return ended() ? fail(Fault::kUnavailable, "blob_store_unavailable") : size;
    }
  } content("a harmless start");
  EXPECT_EQ(code_of(engine->scan(content, Deadline::after(60s))), "blob_store_unavailable");
  EXPECT_EQ(scan(adapters::eicar()).verdict, Verdict::kMalicious);
}

TEST_P(ScanEngineContract, ConcurrentScansEachGetTheirOwnVerdict) {
  std::vector<std::jthread> threads(8);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([this, i] {
      for (int round = 0; round < (engine->answers_slowly() ? 5 : 40); ++round) {
        EXPECT_EQ(scan(i % 2 == 0 ? adapters::eicar() : "harmless").verdict,
                  i % 2 == 0 ? Verdict::kMalicious : Verdict::kClean);
      }
    });
  }
}

TEST_P(ScanEngineContract, PassedDeadlineIsATimeout) {
  StringStream content("harmless");
  EXPECT_EQ(code_of(engine->scan(content, Deadline::after(0s))), "scanner_timeout");
}

std::unique_ptr<ScanEngine> development_engine() {
  return must(adapters::make_development_engine("test", true));
}

INSTANTIATE_TEST_SUITE_P(Development, ScanEngineContract, ::testing::Values(development_engine));
INSTANTIATE_TEST_SUITE_P(Clamd, ScanEngineContract, ::testing::Values(clamd_engine));
INSTANTIATE_TEST_SUITE_P(Icap, ScanEngineContract, ::testing::Values(icap_engine));
INSTANTIATE_TEST_SUITE_P(Defender, ScanEngineContract, ::testing::Values(defender_engine));

TEST(DevelopmentEngine, FindsEicarAcrossEveryPlaceWhereAReadCanEnd) {
  const auto engine = development_engine();
  for (std::size_t before = kReadSize - 70; before <= kReadSize + 1; ++before) {
    StringStream content(std::string(before, 'a') + adapters::eicar() +
                         std::string(kReadSize, 'z'));
    EXPECT_EQ(must(engine->scan(content, Deadline::after(60s))).verdict, Verdict::kMalicious)
        << before;
  }
}

}  // namespace
}  // namespace aid::test
