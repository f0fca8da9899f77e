#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "base/crypto.h"
#include "contracts/blob_store.h"
#include "documents/catalog.h"

namespace aid::documents {

struct Released {
  std::unique_ptr<BlobReader> content;
  std::string name;
  std::string sha256;
};

struct Withheld {
  std::string security_status;
  std::optional<std::string> reason;

  [[nodiscard]] static Withheld of_row(const db::Row& row) {
    return {.security_status = row.text("security_status"), .reason = row.optional_text("reason")};
  }
};

struct NoSuchVersion {};

using GateAnswer = std::variant<NoSuchVersion, Withheld, Released>;

// Reads the blob to its end, and rewinds it.
[[nodiscard]] Result<Digest> digest_of(BlobReader& blob);

// The one way to a version's bytes for anything but its scan. It releases only a clean version,
// and only the bytes that were scanned: a blob with another generation than the recorded one is
// hashed again first, and fails with "blob_altered" if it differs. Callable from any thread.
// `answer` is that of the command open_content, or of one that calls it.
[[nodiscard]] Result<GateAnswer> pass_gate(BlobStore& blobs, WorkspaceId workspace,
                                           const db::Rows& answer);

// The same for the API, which also records a generation that it has hashed.
[[nodiscard]] Result<GateAnswer> open_content(db::Database& database, BlobStore& blobs,
                                              VersionRef ref);

}  // namespace aid::documents
