#include "api/tus.h"

#include <fmt/core.h>

#include <array>

#include "api/problems.h"
#include "base/encoding.h"
#include "base/text.h"
#include "http/header_values.h"

namespace aid::api::tus {
namespace {

constexpr const char* kVersion = "1.0.0";

constexpr auto kChecksums = std::to_array<std::pair<std::string_view, Hasher::Algorithm>>(
    {{"sha1", Hasher::Algorithm::kSha1},
     {"sha256", Hasher::Algorithm::kSha256},
     {"sha512", Hasher::Algorithm::kSha512}});
constexpr const char* kChecksumNames = "sha1,sha256,sha512";

class TusExchange final : public http::Exchange {
 public:
  explicit TusExchange(http::ExchangePtr plain)
      : plain_(std::move(plain)), request_(plain_->request()) {
    if (request_.method == "POST") {
      request_.method = to_upper(request_.header("x-http-method-override").value_or("POST"));
    }
  }

  [[nodiscard]] const http::Request& request() const override { return request_; }
  void read_body(std::function<void(http::BodyPiece)> consume) override {
    plain_->read_body(std::move(consume));
  }
  void on_hangup(std::function<void()> notice) override { plain_->on_hangup(std::move(notice)); }
  [[nodiscard]] std::shared_ptr<http::Relay> make_relay() override { return plain_->make_relay(); }

  void respond(http::Response response) override {
    // After any other failure of HEAD, tus-js-client gives the upload up and starts from zero.
    if (request_.method == "HEAD" && (response.status >= 500 || response.status == 429)) {
      response.status = 423;
      response.body =
          http::problem(423, "upload_locked", "The upload cannot go on just now. Ask again.").body;
    }
    response.headers.emplace_back("Tus-Resumable", kVersion);
    if (response.status == 412 || request_.method == "OPTIONS") {
      response.headers.emplace_back("Tus-Version", kVersion);
    }
    plain_->respond(std::move(response));
  }

 private:
  http::ExchangePtr plain_;
  http::Request request_;
};

}  // namespace

http::ExchangePtr speaking(http::ExchangePtr exchange) {
  return std::make_shared<TusExchange>(std::move(exchange));
}

http::Response description(std::uint64_t largest_upload) {
  return {.status = 204,
          .headers = {
              {"Tus-Extension", "creation,creation-with-upload,expiration,checksum,termination"},
              {"Tus-Checksum-Algorithm", kChecksumNames},
              {"Tus-Max-Size", std::to_string(largest_upload)}}};
}

Result<> require_version(const http::Request& request) {
  if (request.header("tus-resumable") != kVersion) {
    return refuse("unsupported_version",
                  fmt::format("Send the header \"Tus-Resumable: {}\".", kVersion));
  }
  return {};
}

Result<std::uint64_t> number_in(const http::Request& request, std::string_view header) {
  const auto number = parse_unsigned(request.header(to_lower(header)).value_or(""));
  if (!number) {
    return refuse("invalid_header", fmt::format("{} must be there, as a number of bytes.", header));
  }
  return *number;
}

Result<http::Pairs> metadata_of(const http::Request& request) {
  const std::string header = request.header("upload-metadata").value_or("");
  http::Pairs metadata;
  for (const std::string_view pair : split(header, ',')) {
    const auto [key, encoded] = cut(trim(pair), ' ');
    auto value = from_base64(trim(encoded));
    if (!value || http::value_of(metadata, key)) {
      return refuse("invalid_header",
                    "Upload-Metadata lists keys, each once and with its value in base64.");
    }
    if (!value->empty()) {
      metadata.emplace_back(key, std::move(*value));
    }
  }
  return metadata;
}

bool carries_bytes(const http::Request& request) {
  return http::parse_parameterized(request.header("content-type").value_or("")).kind ==
         "application/offset+octet-stream";
}

Result<std::optional<Checksum>> checksum_of(const http::Request& request) {
  // Whoever sends one counts on its being checked.
  if (request.header("content-digest")) {
    return refuse("invalid_header", "With tus, send Upload-Checksum in place of Content-Digest.");
  }
  const auto header = request.header("upload-checksum");
  if (!header) {
    return std::nullopt;
  }
  const auto [name, encoded] = cut(*header, ' ');
  auto expected = from_base64(trim(encoded));
  for (const auto& [known, algorithm] : kChecksums) {
    if (known == to_lower(name) && expected && !expected->empty()) {
      return Checksum{.of_body = Hasher(algorithm), .expected = {std::move(*expected)}};
    }
  }
  return refuse("invalid_header",
                fmt::format("Upload-Checksum is one of {}, a space, and the digest in base64.",
                            kChecksumNames));
}

}  // namespace aid::api::tus
