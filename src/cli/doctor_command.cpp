#include <fmt/core.h>

#include <algorithm>

#include "base/log.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "operations/doctor.h"
#include "service/wiring.h"

namespace aid::cli {
namespace {

using operations::CheckResult;

json::Array checks_as_json(const std::vector<CheckResult>& checks) {
  json::Array items;
  for (const CheckResult& check : checks) {
    items.push_back({{"name", check.name},
                     {"status", name_of(check.status)},
                     {"detail", check.detail},
                     {"remedy", json::string_or_null(unless_empty(check.remedy))}});
  }
  return items;
}

bool has_failed(const CheckResult& check) {
  return check.status == CheckResult::Status::kFailed;
}

void print_check(const CheckResult& check) {
  fmt::print("{:8} {:10} {}\n", has_failed(check) ? "FAILED" : name_of(check.status), check.name,
             check.detail);
  if (!check.remedy.empty()) {
    fmt::print("{:19} Fix: {}\n", "", check.remedy);
  }
}

Result<> run_doctor(const Invocation& invocation) {
  // Whatever would be logged is in the results.
  log::configure("doctor", "off");
  AID_LET(settings, invocation.operator_settings());
  const auto checks =
      operations::diagnose(service::deployment_of(settings, invocation.database_url("reporter")));
  const bool is_well = std::ranges::none_of(checks, has_failed);
  if (invocation.json) {
    print_json({{"ok", is_well}, {"checks", checks_as_json(checks)}});
  } else {
    std::ranges::for_each(checks, print_check);
  }
  return is_well ? Result<>() : found_something();
}

}  // namespace

void add_doctor_command(CommandGroup program) {
  program.add({.name = "doctor",
               .help = "Check database, roles, queue, store and scanner",
               .audience = kForWorker},
              run_doctor);
}

}  // namespace aid::cli
