#pragma once

#include <cstdint>
#include <string>

#include "base/crypto.h"
#include "base/encoding.h"
#include "contracts/blob_store.h"
#include "db/rows.h"

namespace aid::documents {

// What the database knows of the bytes that a scanner has passed.
struct ScannedBlob {
  BlobKey key;
  std::uint64_t size = 0;
  Digest sha256;
  // Of the bytes that were last hashed, whether they were right or damaged.
  std::string generation;
  bool is_damaged = false;

  // From a row of the command open_content that has a blob_id.
  [[nodiscard]] static ScannedBlob of_row(WorkspaceId workspace, const db::Row& row) {
    return {.key = {.workspace = workspace, .blob = row.id<BlobId>("blob_id")},
            .size = static_cast<std::uint64_t>(row.integer("size")),
            .sha256 = {from_hex(row.text("sha256")).value_or("")},
            .generation = row.text("generation"),
            .is_damaged = !row.boolean("is_released")};
  }

  [[nodiscard]] std::unexpected<Error> altered() const {
    return fail(Fault::kConflict, "blob_altered",
                "the stored bytes of blob " + key.text() + " are not those that were scanned");
  }
};

}  // namespace aid::documents
