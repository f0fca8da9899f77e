#pragma once

#include <fmt/core.h>

#include "cli/invocation.h"
#include "cli/output.h"
#include "tenants/api_keys.h"

namespace aid::cli {

inline void print_issued(const Invocation& invocation, const tenants::IssuedKey& key) {
  if (invocation.json) {
    print_json({{"workspace_id", key.workspace.text()},
                {"key_id", key.id.text()},
                {"api_key", key.secret}});
  } else {
    fmt::print(
        "Workspace  {}\nKey id     {}\nAPI key    {}\n\nThe API key is shown only this once.\n",
        key.workspace.text(), key.id.text(), key.secret);
  }
}

}  // namespace aid::cli
