#pragma once

#include <string>
#include <vector>

#include "settings/settings.h"

namespace aid::local {

struct YaraTrial {
  std::size_t files = 0;
  // What clamd has said of each rule or file that it left out.
  std::vector<std::string> complaints;
};

// Has a clamd of its own load the YARA files in AID_CLAMD_SIGNATURES. A running clamd skips a rule
// that it cannot use, and tells only its log. The caller has one thread.
[[nodiscard]] Result<YaraTrial> try_yara_rules(const Settings& settings);

}  // namespace aid::local
