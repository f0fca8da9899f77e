// The real scan worker around an engine that misbehaves as a file's first word asks:
//
//   HOLD  waits until the file FAULT_DIR/go exists
//   KILL  does the same, and then kills the whole process
//   HANG  never returns, whatever its deadline
//
// Every scan that starts adds "PID CONTENT" to FAULT_DIR/scans.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "adapters/development/development_engine.h"
#include "service/processes.h"
#include "support/helpers.h"

namespace aid::test {
namespace {

class ObedientEngine final : public ScanEngine {
 public:
  [[nodiscard]] std::string_view name() const override { return real_->name(); }
  [[nodiscard]] std::uint64_t largest_content() const override { return real_->largest_content(); }
  Result<std::string> check() override { return real_->check(); }

  Result<ScanReport> scan(SizedStream& content, Deadline deadline) override {
    AID_LET(text, read_all(content));
    std::ofstream(folder_ + "/scans", std::ios::app) << fmt::format("{} {}\n", getpid(), text);
    const bool waits = text.starts_with("HOLD") || text.starts_with("KILL");
    while (text.starts_with("HANG") || (waits && !std::filesystem::exists(folder_ + "/go"))) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    if (text.starts_with("KILL")) {
      kill(getpid(), SIGKILL);
    }
    StringStream again(text);
    auto report = real_->scan(again, deadline);
    if (report) {
      report->signatures = std::to_string(getpid());
    }
    return report;
  }

 private:
  std::string folder_ = process_environment().at("FAULT_DIR");
  std::unique_ptr<ScanEngine> real_ = must(adapters::make_development_engine("test", true));
};

}  // namespace
}  // namespace aid::test

int main() try {
  using aid::test::must;
  aid::test::ObedientEngine engine;
  must(aid::service::run_worker(must(aid::Settings::load({}, aid::process_environment())), "scan",
                                engine));
} catch (const std::exception& error) {
  std::ignore = std::fputs(error.what(), stderr);
  return 2;
}
