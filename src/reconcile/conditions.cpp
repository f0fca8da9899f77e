#include "reconcile/conditions.h"

namespace aid::reconcile {
namespace {

Result<std::string> write(BlobStore& store, const BlobKey& key, std::string_view bytes) {
  AID_LET(writer, store.create(key));
  AID_TRY(writer->append(bytes));
  return writer->commit();
}

}  // namespace

Result<std::vector<std::string>> find_ignored_conditions(BlobStore& store) {
  const BlobKey key{.blob = BlobId::generate()};
  std::vector<std::string> ignored;
  AID_LET(generation, write(store, key, "A probe of `aid doctor`."));
  if (const auto again = write(store, key, "This must not replace it.")) {
    ignored.emplace_back("it ignores If-None-Match on a write, so a blob could be replaced");
    generation = *again;
  } else if (again.error().code != "blob_exists") {
    return std::unexpected(again.error());
  }

  const auto removed =
      store.remove({.key = key.text(), .generation = "0123456789abcdef0123456789abcdef"});
  if (removed) {
    ignored.emplace_back(
        "it ignores If-Match on a delete, so an orphan could be deleted although it has changed");
  } else if (removed.error().fault != Fault::kConflict) {
    return std::unexpected(removed.error());
  } else {
    AID_TRY(store.remove({.key = key.text(), .generation = generation}));
  }
  return ignored;
}

}  // namespace aid::reconcile
