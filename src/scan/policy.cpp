#include "scan/policy.h"

#include "scan/message.h"

namespace aid::scan {
namespace {

struct Refusal {
  std::size_t part = 0;
  // See message_about.
  std::string_view cause;
};

std::optional<Refusal> refusal_of(const Policy& policy, const Report& report,
                                  const std::vector<Found>& findings) {
  const auto is_checked = [&](std::size_t index) {
    const Part& part = report.parts[index];
    return index == 0 ||
           (policy.checks_members && part.is_member && part.size > 0 && !is_clutter(part));
  };
  // A locked .docx file does not show its type, and a password is what its sender must know about.
  const Part& file = report.parts.front();
  const bool hides_type =
      file.obstacle == Obstacle::kEncrypted && file.media_type == "application/encrypted";
  if (!hides_type && !policy.admits_type(file.media_type)) {
    return Refusal{.cause = "type_not_allowed"};
  }
  for (const auto [kind, part] : findings) {
    if (policy.refused.has(kind) || (kind == formats::Finding::kScript && is_checked(part) &&
                                     !policy.admits_script_in(report.parts[part].media_type))) {
      return Refusal{.part = part, .cause = formats::kFindingNames.at(std::to_underlying(kind))};
    }
  }
  for (std::size_t index = 0; index < report.parts.size(); ++index) {
    if (!is_checked(index) || (index > 0 && report.parts[index].obstacle != Obstacle::kNone)) {
      continue;
    }
    if (index > 0 && !policy.admits_type(report.parts[index].media_type)) {
      return Refusal{.part = index, .cause = "type_not_allowed"};
    }
    if (const std::string name = name_of_member(report, index);
        (index == 0 || !name.empty()) && !policy.admits_name(name)) {
      return Refusal{.part = index, .cause = "extension"};
    }
  }
  return std::nullopt;
}

}  // namespace

Decision apply(const Policy& policy, const Report& report, const std::vector<Found>& findings) {
  Decision decision = decide(report);
  if (decision.verdict == Verdict::kMalicious) {
    return decision;
  }
  const auto refusal = report.is_past_a_limit() || report.parts.front().size == 0
                           ? std::nullopt
                           : refusal_of(policy, report, findings);
  if (refusal) {
    const bool is_of_own_type = refusal->part == 0 && refusal->cause == "type_not_allowed";
    decision = {{.verdict = Verdict::kUnscannable,
                 .reason = is_of_own_type ? "type_not_allowed" : "content_not_allowed"},
                refusal->part,
                path_to(report, refusal->part),
                decision.verdict == Verdict::kClean};
  }
  if (decision.verdict == Verdict::kUnscannable) {
    decision.message =
        message_about(report, decision.part,
                      refusal ? std::string(refusal->cause) : decision.reason.value_or(""));
  }
  return decision;
}

}  // namespace aid::scan
