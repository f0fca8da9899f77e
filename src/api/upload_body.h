#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/whole_file.h"
#include "documents/upload.h"
#include "http/message.h"
#include "http/multipart.h"

namespace aid::api {

// The most bytes that a file may have, and the refusal of one that has more.
struct SizeLimit {
  std::uint64_t bytes = 0;
  std::unexpected<Error> refusal;
};

// Reads the file out of a raw or multipart request body and into a blob. Until finish has
// succeeded, destroying it leaves nothing behind. One thread at a time.
class UploadBody : Pinned {
 public:
  // Refuses what the headers already show to be wrong, before any of the body is read.
  [[nodiscard]] static Result<std::unique_ptr<UploadBody>> begin(const http::Request& request,
                                                                 BlobStore& blobs,
                                                                 WorkspaceId workspace,
                                                                 SizeLimit limit);

  UploadBody(documents::IncomingBlob blob, SizeLimit limit, WholeFileCheck whole)
      : blob_(std::move(blob)), limit_(std::move(limit)), whole_(std::move(whole)) {}

  [[nodiscard]] Result<> feed(std::string_view piece);
  // Checks that the body was whole, and makes the blob durable.
  [[nodiscard]] Result<documents::StoredBlob> finish();

  [[nodiscard]] const std::string& name() const { return name_; }
  void retract() { blob_.retract(); }

 private:
  struct DeclaredDigest {
    Hasher of_body;
    Digest expected;
  };

  [[nodiscard]] Result<> expect_form(std::string_view boundary);
  [[nodiscard]] Result<> expect_digests(std::string_view header);
  [[nodiscard]] Result<> begin_file(std::string_view sent_name);
  [[nodiscard]] Result<> take_name(std::string_view sent);
  [[nodiscard]] Result<> store(std::string_view bytes);

  documents::IncomingBlob blob_;
  SizeLimit limit_;
  WholeFileCheck whole_;
  std::string name_;
  std::optional<http::MultipartReader> form_;
  std::vector<DeclaredDigest> digests_;
};

}  // namespace aid::api
