#pragma once

#include <memory>

#include "documents/scanned_blob.h"

namespace aid::documents {

// The content gate for a worker: the bytes of a released version as a file, for a child to read.
// Other bytes than the scanned ones fail with "blob_altered", which the job's finish command
// records as damage.
class ReleasedFile {
 public:
  // `answer` is that of a command that calls open_content. Fails with "gate_closed" if it is.
  [[nodiscard]] static Result<ReleasedFile> open(BlobStore& blobs, WorkspaceId workspace,
                                                 const db::Rows& answer, Deadline deadline);

  [[nodiscard]] const Descriptor& descriptor() const { return *file_; }
  // `open` has done this once. Do it again before you use what a child has made of the file.
  [[nodiscard]] Result<> verify();

 private:
  ReleasedFile(ScannedBlob scanned, std::unique_ptr<BlobReader> blob, const Descriptor* file)
      : scanned_(std::move(scanned)), blob_(std::move(blob)), file_(file) {}

  ScannedBlob scanned_;
  std::unique_ptr<BlobReader> blob_;
  // It belongs to blob_.
  const Descriptor* file_;
};

}  // namespace aid::documents
