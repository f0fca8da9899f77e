#include "reconcile/listing.h"

#include <map>

namespace aid::reconcile {
namespace {

using Standing = StoredObject::Standing;

Result<> classify(db::Database& database, WorkspaceId workspace, Duration grace,
                  std::span<StoredObject> objects) {
  const auto each = [&](auto projection) { return db::Param::array(objects, projection); };
  AID_LET(rows, database.call_batch(
                    "classify_blobs", objects.size(),
                    {workspace, each([](const StoredObject& one) { return one.ids.blob; }),
                     each([](const StoredObject& one) { return one.listed.written_at_ms; })}));
  for (std::size_t i = 0; i < objects.size(); ++i) {
    StoredObject& object = objects[i];
    object.age = Duration(rows[i].integer("age_ms"));
    object.workspace_exists = rows[i].boolean("workspace_exists");
    if (rows[i].is_null("referenced_in")) {
      object.standing = object.age < grace ? Standing::kWithinGrace : Standing::kOrphan;
    } else if (object.listed.key == object.ids.text() &&
               rows[i].id<WorkspaceId>("referenced_in") == workspace) {
      // In any other place it stays invalid: it may be the only copy, moved by hand.
      object.standing = Standing::kReferenced;
    }
  }
  return {};
}

}  // namespace

Result<> walk_store(db::Database& database, BlobStore& store, Duration grace,
                    const std::stop_token& stop,
                    const std::function<Result<>(const StoredObject&)>& visit) {
  const auto listing = store.list();
  while (!listing->is_done()) {
    AID_TRY(unless_stopped(stop));
    AID_LET(page, listing->next_page());
    std::map<WorkspaceId, std::vector<StoredObject>> by_workspace;
    for (ListedBlob& listed : page) {
      if (const auto ids = BlobKey::parse(listed.key); ids && listed.is_plain) {
        by_workspace[ids->workspace].push_back({.listed = std::move(listed), .ids = *ids});
      } else {
        AID_TRY(visit({.listed = std::move(listed)}));
      }
    }
    for (auto& [workspace, objects] : by_workspace) {
      AID_TRY(classify(database, workspace, grace, objects));
      for (const StoredObject& object : objects) {
        AID_TRY(visit(object));
      }
    }
  }
  return {};
}

}  // namespace aid::reconcile
