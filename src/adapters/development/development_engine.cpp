#include "adapters/development/development_engine.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "adapters/scanner/probe_files.h"
#include "base/log.h"

namespace aid::adapters {
namespace {

constexpr const char* kSignatures = "eicar-only";

class DevelopmentEngine final : public ScanEngine {
 public:
  [[nodiscard]] std::string_view name() const override { return "development"; }
  [[nodiscard]] std::uint64_t largest_content() const override { return UINT64_MAX; }
  Result<std::string> check() override { return kSignatures; }

  Result<ScanReport> scan(SizedStream& content, Deadline deadline) override {
    const std::string& signature = eicar();
    // The tail of one read stays in front of the next, so a match may span the two.
    std::vector<char> window(signature.size() + kReadSize);
    std::size_t kept = 0;
    bool found = false;
    while (true) {
      if (deadline.passed()) {
        return fail(Fault::kTimeout, "scanner_timeout");
      }
      AID_LET(size, content.read(std::span(window).subspan(kept)));
      if (size == 0) {
        return report(found, kept == 0);
      }
      const std::size_t filled = kept + size;
      found = found || memmem(window.data(), filled, signature.data(), signature.size()) != nullptr;
      kept = std::min(filled, signature.size());
      std::memmove(window.data(), window.data() + filled - kept, kept);
    }
  }

 private:
  static ScanReport report(bool found, bool empty) {
    ScanReport report{.verdict = Verdict::kClean, .signatures = kSignatures};
    if (found) {
      report.verdict = Verdict::kMalicious;
      report.threat = "Eicar-Test-Signature";
    } else if (empty) {
      report.verdict = Verdict::kUnscannable;
      report.reason = "empty";
    }
    return report;
  }
};

Result<> check_allowed(std::string_view deployment_environment, bool opted_in) {
  const auto refuse = [](std::string_view why) {
    return fail(Fault::kInvalid, "unsafe_engine_refused",
                fmt::format("the development scan engine gives NO MALWARE PROTECTION; {}", why));
  };
  if (deployment_environment != "local" && deployment_environment != "test" &&
      deployment_environment != "isolated") {
    return refuse(fmt::format(
        "DEPLOYMENT_ENVIRONMENT is {}, and ALLOW_UNSAFE_DEVELOPMENT_SCAN_ENGINE=true counts only "
        "in local, test or isolated",
        deployment_environment));
  }
  if (!opted_in) {
    return refuse("to use it anyway, set ALLOW_UNSAFE_DEVELOPMENT_SCAN_ENGINE=true");
  }
  return {};
}

}  // namespace

Result<std::unique_ptr<ScanEngine>> make_development_engine(std::string_view deployment_environment,
                                                            bool opted_in) {
  AID_TRY(check_allowed(deployment_environment, opted_in));
  log::always(
      "unsafe_scan_engine",
      {{"detail",
        "NO MALWARE PROTECTION: the development engine detects only the EICAR test string"}});
  return std::make_unique<DevelopmentEngine>();
}

}  // namespace aid::adapters
