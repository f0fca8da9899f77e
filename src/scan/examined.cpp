#include "scan/examined.h"

namespace aid::scan {

Examined judge(Report report, const Policy& policy, std::uint64_t most_pixels) {
  Examined examined{.report = std::move(report)};
  examined.findings = findings_of(examined.report, most_pixels);
  examined.decision = apply(policy, examined.report, examined.findings);
  return examined;
}

std::string_view status_of(const Result<Examined>& examined) {
  if (examined) {
    return status_of(examined->decision.verdict);
  }
  return examined.error().fault == Fault::kTimeout ? "timed_out" : "failed";
}

json::Object verdict_as_json(const Result<Examined>& examined, std::string_view engine) {
  if (!examined) {
    return {{"security_status", status_of(examined)},
            {"reason", examined.error().code},
            {"message", nullptr},
            {"scan", nullptr},
            {"findings", nullptr}};
  }
  const auto& [report, findings, decision] = *examined;
  const json::Array file(1, json::Value(report.name));
  json::Array where = file;
  where.insert(where.end(), decision.where.begin(), decision.where.end());
  return {
      {"security_status", status_of(examined)},
      {"reason", json::string_or_null(decision.reason)},
      {"message", json::string_or_null(decision.message)},
      {"scan", json::Object{{"engine", engine},
                            {"signatures", json::string_or_null(report.signatures)},
                            {"threat", json::string_or_null(decision.threat)},
                            {"where", decision.verdict == Verdict::kClean ? json::Value()
                                                                          : json::Value(where)}}},
      {"findings", findings_as_json(report, findings, file)}};
}

}  // namespace aid::scan
