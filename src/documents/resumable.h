#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "documents/upload.h"

// An upload that arrives in several requests. Its bytes wait in the store as pieces, each a blob of
// its own, so that any API process can go on with it. At the end they are joined into one blob,
// which is committed as that of any other upload is.
namespace aid::documents {

using UploadId = Id<struct UploadTag>;

struct ResumableRef {
  WorkspaceId workspace;
  UploadId id;
  // The digest of the ticket that it is behind.
  std::optional<Digest> ticket;
};

struct Resumable {
  ResumableRef ref;
  // Empty while it is open. Then "created", or why it will never be a version.
  std::optional<std::string> outcome;
  std::uint64_t size = 0;
  std::uint64_t received = 0;
  // In seconds since 1970.
  std::int64_t expires_at = 0;
  // Once it is created.
  std::optional<VersionId> version;
  // What it was begun with, while it is open. A password is sealed for the upload's id. `parent`
  // is its version's document once it is created.
  Upload terms;
};

// Returns the upload, or the earlier one that had the same idempotency key. `terms` need no blob. A
// refusal is kInvalid.
[[nodiscard]] Result<Resumable> begin_resumable(db::Database& database, const ResumableRef& ref,
                                                std::uint64_t size, const Upload& terms,
                                                Duration lifetime);
[[nodiscard]] Result<Resumable> read_resumable(db::Database& database, const ResumableRef& ref);
// Closes an open upload without a version.
[[nodiscard]] Result<> abandon_resumable(db::Database& database, const ResumableRef& ref,
                                         std::string_view outcome);

// Appends one request's bytes to an upload. One thread at a time.
class PieceWriter {
 public:
  // Takes the upload over from any earlier request. "offset_mismatch" if it has moved on.
  [[nodiscard]] static Result<PieceWriter> take(db::Database& database, BlobStore& blobs,
                                                const Resumable& upload);

  [[nodiscard]] Result<> append(std::string_view bytes);
  // Whether so much has come, or for so long, that a crash should not lose it.
  [[nodiscard]] bool is_worth_keeping() const;
  // Makes what has been appended durable, and part of the upload.
  [[nodiscard]] Result<> keep();
  void discard() { piece_.reset(); }
  // If what has been appended is the whole upload, hands it over, which spares the joining.
  [[nodiscard]] std::optional<IncomingBlob> take_whole();

  [[nodiscard]] std::uint64_t end() const { return start_ + (piece_ ? piece_->size() : 0); }

 private:
  PieceWriter(db::Database& database, BlobStore& blobs, const Resumable& upload)
      : database_(&database),
        blobs_(&blobs),
        ref_(upload.ref),
        size_(upload.size),
        start_(upload.received) {}

  db::Database* database_;
  BlobStore* blobs_;
  ResumableRef ref_;
  std::uint64_t size_;
  std::uint64_t start_;
  Id<struct WriterTag> writer_ = Id<WriterTag>::generate();
  std::optional<IncomingBlob> piece_;
  Instant piece_began_;
};

// Copies the pieces of an upload that has all its bytes into one blob. If one is missing or
// altered, the upload is closed, and the result is empty.
[[nodiscard]] Result<std::optional<IncomingBlob>> join_pieces(db::Database& database,
                                                              BlobStore& blobs,
                                                              const Resumable& upload,
                                                              const std::stop_token& stop);

// Closes the upload with a version over `whole`, or with a final refusal: read it again to learn
// which. After a fault it may still be open.
[[nodiscard]] Result<> finish_resumable(db::Database& database, const ResumableRef& ref,
                                        Upload upload, IncomingBlob whole);

}  // namespace aid::documents
