#pragma once

#include <functional>

#include "scan/findings.h"
#include "scan/verdict.h"

namespace aid::scan {

// Which files are wanted. As it is constructed, it refuses none.
struct Policy {
  using Test = std::function<bool(std::string_view)>;

  formats::Findings refused;
  // The first two take a media type, which is empty for a member whose type is not known.
  Test admits_type = [](std::string_view) { return true; };
  Test admits_script_in = admits_type;
  Test admits_name = admits_type;
  // Otherwise those three are asked only about the file itself.
  bool checks_members = false;
};

// A threat and a limit say more than a refusal does, and stay. An unscannable file gets a message.
[[nodiscard]] Decision apply(const Policy& policy, const Report& report,
                             const std::vector<Found>& findings);

}  // namespace aid::scan
