#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/whole_file.h"
#include "base/crypto.h"
#include "http/multipart.h"
#include "http/server.h"

namespace aid::api {

// The most bytes that a file may have, and the refusal of one that has more.
struct SizeLimit {
  std::uint64_t bytes = 0;
  std::unexpected<Error> refusal;
};

[[nodiscard]] SizeLimit limit_of_a_file(std::uint64_t bytes);

// Refuses a body that is the file in some wrapping, which would be stored with it.
[[nodiscard]] Result<> require_own_bytes(const http::Request& request);

// Reads the file out of a raw or multipart request body. One thread at a time.
class UploadBody : Pinned {
 public:
  using Take = std::function<Result<>(std::string_view bytes)>;

  // Refuses what the headers already show to be wrong, before any of the body is read.
  [[nodiscard]] static Result<std::unique_ptr<UploadBody>> begin(const http::Request& request,
                                                                 SizeLimit limit);

  UploadBody(SizeLimit limit, WholeFileCheck whole, std::uint64_t least_size)
      : limit_(std::move(limit)), whole_(std::move(whole)), least_size_(least_size) {}

  // Hands `take` what the piece holds of the file.
  [[nodiscard]] Result<> feed(http::BodyPiece piece, const Take& take);
  // After the last piece: checks that the body was whole. `sha256` is of all that was handed over.
  [[nodiscard]] Result<> verify(const Digest& sha256);

  // Of a form, it is empty until the file begins.
  [[nodiscard]] const std::string& name() const { return name_; }
  // What the headers show that the file has at least.
  [[nodiscard]] std::uint64_t least_size() const { return least_size_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  struct DeclaredDigest {
    Hasher of_body;
    Digest expected;
  };

  [[nodiscard]] Result<> expect_form(std::string_view boundary);
  [[nodiscard]] Result<> expect_digests(std::string_view header);
  [[nodiscard]] Result<> begin_file(std::string_view sent_name);
  [[nodiscard]] Result<> take_name(std::string_view sent);
  [[nodiscard]] Result<> hand_over(std::string_view bytes);

  SizeLimit limit_;
  WholeFileCheck whole_;
  std::uint64_t least_size_;
  std::uint64_t size_ = 0;
  // During a call of feed.
  const Take* take_ = nullptr;
  std::string name_;
  std::optional<http::MultipartReader> form_;
  std::vector<DeclaredDigest> digests_;
};

}  // namespace aid::api
