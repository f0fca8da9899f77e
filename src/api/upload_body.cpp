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

// Each of these says that the body is the file in some wrapping, which would be stored with it.
Result<> require_own_bytes(const http::Request& request, std::string_view media_type) {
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

}  // namespace

Result<std::unique_ptr<UploadBody>> UploadBody::begin(const http::Request& request,
                                                      BlobStore& blobs, WorkspaceId workspace,
                                                      SizeLimit limit) {
  const auto type = http::parse_parameterized(request.header("content-type").value_or(""));
  const bool is_form = type.kind == "multipart/form-data";
  // By the rules its body is empty, but whatever the client sends after it would be lost.
  if (!request.content_length && !request.header("transfer-encoding")) {
    return refuse("length_required", "Send the file with a Content-Length, or chunked.");
  }
  if (request.content_length > limit.bytes + (is_form ? http::kLargestFormOverhead : 0)) {
    return limit.refusal;
  }
  AID_TRY(require_own_bytes(request, type.kind));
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

  AID_LET(blob, documents::IncomingBlob::begin(blobs, workspace));
  auto body = std::make_unique<UploadBody>(std::move(blob), std::move(limit), std::move(whole));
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

Result<> UploadBody::feed(std::string_view piece) {
  for (DeclaredDigest& digest : digests_) {
    digest.of_body.update(piece);
  }
  return form_ ? form_->feed(piece) : store(piece);
}

Result<documents::StoredBlob> UploadBody::finish() {
  if (form_) {
    AID_TRY(form_->finish());
  }
  AID_TRY(whole_.require_whole(blob_.size()));
  for (DeclaredDigest& digest : digests_) {
    // RFC 9530 means the whole body. Few libraries show their callers a form's bytes, and the
    // file's own digest proves as much.
    if (digest.expected != digest.of_body.finish() && digest.expected != blob_.sha256()) {
      return refuse("digest_mismatch", "The body does not match its Content-Digest.");
    }
  }
  return blob_.make_durable();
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
      [this](std::string_view bytes) { return store(bytes); },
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

Result<> UploadBody::store(std::string_view bytes) {
  if (blob_.size() + bytes.size() > limit_.bytes) {
    return limit_.refusal;
  }
  return blob_.append(bytes);
}

}  // namespace aid::api
