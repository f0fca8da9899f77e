#pragma once

#include <fmt/core.h>

#include <CLI/App.hpp>

#include "cli/invocation.h"
#include "cli/output.h"

// The command that revokes a key, of either kind.
namespace aid::cli {

struct RevokeOptions {
  std::string key;

  void declare(CLI::App& command) {
    command.add_option("KEY_ID", key, "As the list of keys shows it")->required();
  }
};

// `revoke` returns when the key was revoked.
[[nodiscard]] inline Result<> revoke_and_print(const Invocation& invocation,
                                               const RevokeOptions& options,
                                               Result<std::string> (*revoke)(db::Database&,
                                                                             KeyId)) {
  const auto key = KeyId::parse(options.key);
  if (!key) {
    return fail(Fault::kInvalid, "invalid_key_id",
                "KEY_ID is the UUID that the list of keys shows, not the secret");
  }
  AID_LET(database, invocation.connect_as_operator());
  AID_LET(revoked_at, revoke(*database, *key));
  if (invocation.json) {
    print_json({{"key_id", key->text()}, {"revoked_at", revoked_at}});
  } else {
    fmt::print("Key {} is revoked since {}.\n", key->text(), revoked_at);
  }
  return {};
}

}  // namespace aid::cli
