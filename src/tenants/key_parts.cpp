#include "tenants/key_parts.h"

#include "base/encoding.h"
#include "tenants/workspace_directory.h"

namespace aid::tenants {

std::string new_secret(std::string_view prefix) {
  constexpr std::size_t kSecretBytes = 32;
  return std::string(prefix) + to_hex(random_bytes(kSecretBytes));
}

Result<std::string> checked_key_label(std::string_view label) {
  return label.empty() ? Result<std::string>() : checked_label("label", label);
}

Result<std::string> time_of_revocation(const Result<db::Rows>& answer) {
  AID_TRY(answer);
  if (answer->empty()) {
    return fail(Fault::kNotFound, "no_such_key", "there is no key with that id");
  }
  return answer->front().text("revoked_at");
}

}  // namespace aid::tenants
