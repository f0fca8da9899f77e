#include "scan/verdict.h"

#include <algorithm>
#include <array>

#include "scan/findings.h"

namespace aid::scan {
namespace {

// By Obstacle.
constexpr auto kReasons = std::to_array<std::string_view>(
    {"", "damaged", "unsupported", "encrypted", "too_large", "too_deep", "too_many_members"});

// Which kinds of encryption were undone in a part, or in what came out of it in full.
struct Decrypted {
  bool pdf = false;
  bool office = false;
  bool archive = false;
};

std::vector<Decrypted> find_decrypted(const Report& report) {
  std::vector<Decrypted> found(report.parts.size());
  for (std::size_t i = found.size(); i-- > 0;) {
    const Part& part = report.parts[i];
    found[i].pdf |= part.opening == Opening::kDecryptedPdf;
    found[i].office |= part.opening == Opening::kDecryptedOffice;
    found[i].archive |= part.is_unlocked && part.opening == Opening::kArchive;
    const Part& parent = report.parts[part.parent];
    if (parent.opening != Opening::kNone || parent.is_text) {
      found[part.parent].pdf |= found[i].pdf;
      found[part.parent].office |= found[i].office;
      found[part.parent].archive |= found[i].archive;
    }
  }
  return found;
}

// An engine stops at things that AID has opened. That is no gap: it was shown each part that came
// out, by itself, and any of them that it cannot read has an alert of its own.
bool is_made_up_for(const ScanReport& alert, const Part& part, Decrypted decrypted) {
  switch (alert.stopped_at) {
    case StoppedAt::kEncryptedPdf:
      return decrypted.pdf;
    case StoppedAt::kEncryptedOffice:
      return decrypted.office;
    case StoppedAt::kEncryptedArchive:
      return decrypted.archive;
    case StoppedAt::kUnpackingLimit:
      return part.opening == Opening::kArchive;
    case StoppedAt::kOther:
      break;
  }
  return false;
}

// AID's own findings outweigh an engine's alerts, which are vaguer.
std::size_t weight_of(const Outcome& outcome, const Part& part) {
  if (outcome.verdict != Verdict::kUnscannable) {
    return outcome.verdict == Verdict::kClean ? 0 : SIZE_MAX;
  }
  return 1 + static_cast<std::size_t>(part.obstacle);
}

}  // namespace

std::string_view status_of(Verdict verdict) {
  constexpr auto kStatuses = std::to_array<std::string_view>({"clean", "malicious", "unscannable"});
  return kStatuses.at(static_cast<std::size_t>(verdict));
}

std::vector<Outcome> outcomes_of(const Report& report) {
  const std::vector<Decrypted> decrypted = find_decrypted(report);
  std::vector<Outcome> outcomes(report.parts.size());
  std::vector<bool> is_allowed(report.parts.size());
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const Part& part = report.parts[i];
    is_allowed[i] = part.is_allowed || is_allowed[part.parent];
    const auto alert = std::ranges::find_if(part.alerts, [&](const ScanReport& one) {
      return !is_made_up_for(one, part, decrypted[i]);
    });
    if (part.threat && !is_allowed[i]) {
      outcomes[i] = {.verdict = Verdict::kMalicious, .threat = part.threat};
    } else if (part.obstacle != Obstacle::kNone) {
      outcomes[i] = {.verdict = Verdict::kUnscannable,
                     .reason = std::string(kReasons.at(static_cast<std::size_t>(part.obstacle)))};
    } else if (alert != part.alerts.end()) {
      outcomes[i] = {.verdict = Verdict::kUnscannable, .reason = alert->reason};
    }
  }
  return outcomes;
}

Decision decide(const Report& report) {
  const std::vector<Part>& parts = report.parts;
  const std::vector<Outcome> outcomes = outcomes_of(report);
  const auto is_inside = [&](std::size_t part, std::size_t outer) {
    while (part > outer) {
      part = parts[part].parent;
    }
    return part == outer;
  };
  std::size_t decider = 0;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const std::size_t weight = weight_of(outcomes[i], parts[i]);
    const std::size_t to_beat = weight_of(outcomes[decider], parts[decider]);
    if (weight > to_beat || (weight == to_beat && weight > 0 && is_inside(i, decider))) {
      decider = i;
    }
  }

  Decision decision{outcomes[decider], decider, path_to(report, decider)};
  decision.is_by_setting = decision.verdict == Verdict::kUnscannable &&
                           (parts[decider].obstacle == Obstacle::kTooLarge ||
                            parts[decider].obstacle == Obstacle::kTooManyMembers);
  return decision;
}

}  // namespace aid::scan
