#include "api/upload_body.h"

#include <fmt/core.h>

#include "api/problems.h"
#include "base/encoding.h"
#include "base/text.h"
#include "documents/file_name.h"
#include "http/header_values.h"

namespace aid::api {
namespace {

constexpr std::size_t kLongestBoundary = 200;

}  // namespace

Result<> require_own_bytes(const http::Request& request) {
  const std::string media_type =
      http::parse_parameterized(request.header("content-type").value_or("")).kind;
  const auto wrapped_by = [](std::string_view what) {
    return refuse("unsupported_encoding",
                  fmt::format("Send the file's bytes as they are, without {}.", what));
  };
  if (const std::string coding = to_lower(request.header("content-encoding").value_or(""));
      !coding.empty() && coding != "identity") {
    return wrapped_by("a Content-Encoding");
  }
  if (!http::leaves_bytes_as_they_are(
          request.header("content-transfer-encoding").value_or("binary"))) {
    return wrapped_by("a Content-Transfer-Encoding");
  }
  if (request.header("x-amz-content-sha256").value_or("").starts_with("STREAMING-") ||
      request.header("x-ms-structured-body")) {
    return wrapped_by("the frames of aws-chunked or of x-ms-structured-body");
  }
  if (media_type == "multipart/byteranges" || media_type == "message/byterange") {
    return wrapped_by("byte ranges around them");
  }
  return {};
}

SizeLimit limit_of_a_file(std::uint64_t bytes) {
  return {.bytes = bytes,
          .refusal =
              refuse("upload_too_large", fmt::format("A file may have at most {} bytes.", bytes))};
}

Result<std::unique_ptr<UploadBody>> UploadBody::begin(const http::Request& request,
                                                      SizeLimit limit) {
  const auto type = http::parse_parameterized(request.header("content-type").value_or(""));
  const bool is_form = type.kind == "multipart/form-data";
  // By the rules its body is empty, but whatever the client sends after it would be lost.
  if (!request.content_length && !request.header("transfer-encoding")) {
    return refuse("length_required", "Send the file with a Content-Length, or chunked.");
  }
  const std::uint64_t length = request.content_length.value_or(0);
  const std::uint64_t least_size =
      length - std::min(length, is_form ? http::kLargestFormOverhead : 0);
  if (least_size > limit.bytes) {
    return limit.refusal;
  }
  AID_TRY(require_own_bytes(request));
  WholeFileCheck whole;
  for (const http::Pairs* pairs : {&request.parameters, &request.headers}) {
    for (const auto& [label, value] : *pairs) {
      whole.note(label, value);
    }
  }
  AID_TRY(whole.require_whole(is_form ? std::nullopt : request.content_length));
  const auto name = request.parameter("name");
  if (!name && !is_form) {
    return refuse("invalid_name", "Give the file's name as ?name=, or send multipart/form-data.");
  }

  auto body = std::make_unique<UploadBody>(std::move(limit), std::move(whole), least_size);
  if (name) {
    AID_TRY(body->take_name(*name));
  }
  if (is_form) {
    AID_TRY(body->expect_form(http::value_of(type.parameters, "boundary").value_or("")));
  }
  if (const auto digests = request.header("content-digest")) {
    AID_TRY(body->expect_digests(*digests));
  }
  return body;
}

Result<> UploadBody::feed(http::BodyPiece piece, const Take& take) {
  for (DeclaredDigest& digest : digests_) {
    digest.of_body.update(piece.bytes);
  }
  take_ = &take;
  Result<> fed = form_ ? form_->feed(piece.bytes) : hand_over(piece.bytes);
  if (fed && form_ && piece.is_last) {
    fed = form_->finish();
  }
  take_ = nullptr;
  return fed;
}

Result<> UploadBody::verify(const Digest& sha256) {
  AID_TRY(whole_.require_whole(size_));
  for (DeclaredDigest& digest : digests_) {
    // RFC 9530 means the whole body. Few libraries show their callers a form's bytes, and the
    // file's own digest proves as much.
    if (digest.expected != digest.of_body.finish() && digest.expected != sha256) {
      return refuse("digest_mismatch", "The body does not match its Content-Digest.");
    }
  }
  return {};
}

Result<> UploadBody::expect_form(std::string_view boundary) {
  if (boundary.empty() || boundary.size() > kLongestBoundary) {
    return refuse("malformed_multipart",
                  fmt::format("Content-Type needs a boundary of 1 to {} characters. Let your HTTP "
                              "library set that header.",
                              kLongestBoundary));
  }
  form_.emplace(
      boundary, [this](std::string_view sent) { return begin_file(sent); },
      [this](std::string_view bytes) { return hand_over(bytes); },
      [this](std::string_view field, std::string_view value) { whole_.note(field, value); });
  return {};
}

Result<> UploadBody::expect_digests(std::string_view header) {
  const auto malformed = [] {
    return refuse("invalid_header", "Content-Digest is sha-256=:BASE64: or sha-512=:BASE64:.");
  };
  for (const std::string_view member : split(header, ',')) {
    const auto [label, value] = cut(trim(cut(member, ';').first), '=');
    const bool is_sha256 = to_lower(label) == "sha-256";
    if (!is_sha256 && to_lower(label) != "sha-512") {
      continue;
    }
    auto bytes = from_base64(replace_all(std::string(value), ":", ""));
    if (!bytes || bytes->size() != (is_sha256 ? 32U : 64U) || digests_.size() == 2) {
      return malformed();
    }
    digests_.push_back(
        {.of_body = Hasher(is_sha256 ? Hasher::Algorithm::kSha256 : Hasher::Algorithm::kSha512),
         .expected = {std::move(*bytes)}});
  }
  return digests_.empty() ? malformed() : Result<>();
}

Result<> UploadBody::begin_file(std::string_view sent_name) {
  AID_TRY(whole_.require_whole(std::nullopt));
  return name_.empty() ? take_name(sent_name) : Result<>();
}

Result<> UploadBody::take_name(std::string_view sent) {
  AID_LET(name, documents::normalize_file_name(sent));
  name_ = std::move(name);
  return {};
}

Result<> UploadBody::hand_over(std::string_view bytes) {
  if (size_ + bytes.size() > limit_.bytes) {
    return limit_.refusal;
  }
  size_ += bytes.size();
  return (*take_)(bytes);
}

}  // namespace aid::api
