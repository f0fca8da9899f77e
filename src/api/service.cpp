#include "api/service.h"

#include "db/listener.h"

namespace aid::api {

Service::Service(db::Database& connected, BlobStore& store, std::uint64_t upload_limit)
    : database(connected),
      blobs(store),
      largest_upload(upload_limit),
      authentication([this](std::span<const std::string> secrets) {
        return tenants::authenticate(database, secrets);
      }),
      commits([this](std::span<const documents::Upload> uploads) {
        auto committed = documents::commit_uploads(database, uploads);
        outbox_hints.wake();
        return committed;
      }),
      verdicts(connected) {
  // On a thread of its own, so that no upload waits for it.
  outbox_hints.start([this] {
    database.notify(db::kOutboxChannel);
    return std::chrono::hours(1);
  });
}

void Service::stop() {
  authentication.stop();
  blocking.stop();
  commits.stop();
  verdicts.stop();
  outbox_hints.stop();
}

}  // namespace aid::api
