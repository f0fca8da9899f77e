#include "adapters/s3/s3_store.h"

#include <fmt/core.h>

#include <vector>

#include "adapters/objects/object_service.h"
#include "adapters/s3/signature.h"
#include "adapters/s3/versions.h"
#include "adapters/web/url.h"
#include "adapters/web/xml.h"
#include "base/crypto.h"
#include "base/percent.h"
#include "base/text.h"

namespace aid::adapters {
namespace {

constexpr std::string_view kFirstRegion = "us-east-1";

// It is signed, so the server also checks that the body has arrived as it was sent.
Result<std::string> digest_of_body(const web::Request& request) {
  Hasher hasher;
  hasher.update(request.body);
  std::vector<char> buffer(request.upload != nullptr ? kReadSize : 0);
  for (std::uint64_t offset = 0; request.upload != nullptr && offset < request.upload->size();) {
    AID_LET(size, request.upload->read_at(offset, buffer));
    hasher.update({buffer.data(), size});
    offset += size;
  }
  return hasher.finish().hex();
}

bool is_truncated(const web::Xml& list) {
  return list.root().child("IsTruncated").text().as_bool();
}

class S3Bucket final : public ObjectService {
 public:
  S3Bucket(web::Endpoint bucket, std::string region, std::string ca_file)
      : bucket_(std::move(bucket)), region_(std::move(region)), client_(std::move(ca_file)) {}

  Result<> find_credential(const web::Lookup& settings) {
    AID_LET(source, aws::key_source(settings, region_, client_));
    key_ = std::make_unique<web::Renewing<aws::Key>>(source);
    return {};
  }

  [[nodiscard]] std::string_view name() const override { return "S3"; }
  [[nodiscard]] std::string writer_header() const override { return "x-amz-meta-writer"; }

  Result<web::Response> call(const ObjectCall& call) override {
    web::Request request = call.request;
    AID_LET(digest, digest_of_body(request));
    request.headers["x-amz-content-sha256"] = digest;
    request.headers["host"] = bucket_.origin.substr(bucket_.origin.rfind('/') + 1);
    const std::string path = bucket_.path + '/' + percent_encode_path(call.key);
    const std::string query = web::encode_fields(call.query);
    request.url = bucket_.origin + path + (query.empty() ? "" : "?") + query;
    const auto sign = [&]() -> Result<web::Request> {
      AID_LET(key, key_->get());
      web::Request one = request;
      aws::sign(one, path, query, region_, key);
      return one;
    };
    return client_.send(sign, call.deadline());
  }

  Result<> add_part(PartialUpload& upload, const web::Spool& part) override {
    if (upload.id.empty()) {
      const auto begun =
          call({.key = upload.key,
                .query = {{"uploads", ""}},
                .request = {.method = "POST", .headers = {{writer_header(), upload.writer}}}});
      upload.id = web::Xml(body_if_ok(begun), "InitiateMultipartUploadResult")
                      .root()
                      .child_value("UploadId");
      if (upload.id.empty()) {
        return failure(begun);
      }
    }
    const auto response = call({.key = upload.key,
                                .query = {{"partNumber", std::to_string(upload.parts.size() + 1)},
                                          {"uploadId", upload.id}},
                                .request = {.method = "PUT", .upload = &part}});
    if (!response || !response->is_ok()) {
      return failure(response);
    }
    upload.parts.push_back(response->header("etag"));
    return {};
  }

  Result<web::Response> put(const PartialUpload& upload, const web::Spool& whole) override {
    return call({.key = upload.key,
                 .request = {.method = "PUT",
                             .headers = {{"if-none-match", "*"}, {writer_header(), upload.writer}},
                             .upload = &whole}});
  }

  Result<web::Response> join_parts(const PartialUpload& upload) override {
    std::string parts;
    for (std::size_t i = 0; i < upload.parts.size(); ++i) {
      parts += fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", i + 1,
                           web::escape_xml(upload.parts[i]));
    }
    AID_LET(
        response,
        call({.key = upload.key,
              .query = {{"uploadId", upload.id}},
              .request = {.method = "POST",
                          .headers = {{"if-none-match", "*"}, {"content-type", "application/xml"}},
                          .body = fmt::format(
                              "<CompleteMultipartUpload>{}</CompleteMultipartUpload>", parts)}}));
    response.headers["etag"] =
        web::Xml(response.body, "CompleteMultipartUploadResult").root().child_value("ETag");
    return response;
  }

  void drop_parts(const PartialUpload& upload) override {
    if (const auto dropped = abort(upload.key, upload.id); !dropped) {
      log::warning("upload_parts_left", {dropped.error()});
    }
  }

  Result<std::uint64_t> drop_parts_older_than(Duration age) override {
    std::uint64_t dropped = 0;
    for (web::Fields query{{"uploads", ""}};;) {
      const auto response = call({.query = query});
      const web::Xml list(body_if_ok(response), "ListMultipartUploadsResult");
      const std::int64_t present =
          web::parse_time(response ? response->header("date") : "").value_or(0);
      if (!list || present == 0) {
        return failure(response);
      }
      for (const pugi::xml_node upload : list.root().children("Upload")) {
        const std::string key = upload.child_value("Key");
        // Without a time only an age of zero is certain.
        const auto begun = web::parse_time(upload.child_value("Initiated")).value_or(present);
        if (BlobKey::parse(key) && Duration(present - begun) >= age) {
          AID_TRY(abort(key, upload.child_value("UploadId")));
          ++dropped;
        }
      }
      const web::Fields next{{"uploads", ""},
                             {"key-marker", list.root().child_value("NextKeyMarker")},
                             {"upload-id-marker", list.root().child_value("NextUploadIdMarker")}};
      if (!is_truncated(list) || std::exchange(query, next) == next) {
        return dropped;
      }
    }
  }

  Result<ObjectPage> list(const std::string& marker) override {
    web::Fields query{{"list-type", "2"}, {"encoding-type", "url"}, {"max-keys", "1000"}};
    if (!marker.empty()) {
      query["continuation-token"] = marker;
    }
    const auto response = call({.query = query});
    const web::Xml list(body_if_ok(response), "ListBucketResult");
    ObjectPage page{.next =
                        is_truncated(list) ? list.root().child_value("NextContinuationToken") : ""};
    if (!list || (is_truncated(list) && page.next.empty())) {
      return failure(response);
    }
    for (const pugi::xml_node object : list.root().children("Contents")) {
      const auto written_at = web::parse_time(object.child_value("LastModified"));
      if (!written_at) {
        return failure(response);
      }
      page.blobs.push_back({.key = percent_decode(replace_all(object.child_value("Key"), "+", " ")),
                            .size = object.child("Size").text().as_ullong(),
                            .generation = generation_of_etag(object.child_value("ETag")),
                            .written_at_ms = *written_at});
    }
    return page;
  }

  Result<> create_container() override {
    // Whoever may use a bucket need not be allowed to create it.
    if (const auto head = call({.request = {.method = "HEAD"}}); head && head->is_ok()) {
      return {};
    }
    const std::string place = fmt::format(
        "<CreateBucketConfiguration><LocationConstraint>{}</LocationConstraint></"
        "CreateBucketConfiguration>",
        region_);
    const auto response =
        call({.request = {.method = "PUT", .body = region_ == kFirstRegion ? "" : place}});
    return response && (response->is_ok() || response->error_code == "BucketAlreadyOwnedByYou")
               ? Result<>()
               : failure(response);
  }

  Result<ObjectCopies> list_copies(const std::string& key) override {
    return aws::list_versions(*this, key);
  }
  [[nodiscard]] std::string version_header() const override { return "x-amz-version-id"; }
  [[nodiscard]] bool is_permanent(const web::Response& deletion) const override {
    return deletion.header("x-amz-delete-marker") != "true" &&
           deletion.header(version_header()).empty();
  }
  Result<std::optional<KeptCopy>> find_lock(const std::string& key, const ObjectCopy& copy,
                                            const web::Response& /*refusal*/) override {
    return aws::find_object_lock(*this, key, copy);
  }

 private:
  Result<> abort(const std::string& key, const std::string& id) {
    const auto response =
        call({.key = key, .query = {{"uploadId", id}}, .request = {.method = "DELETE"}});
    return response && (response->is_ok() || response->status == 404) ? Result<>()
                                                                      : failure(response);
  }

  web::Endpoint bucket_;
  std::string region_;
  web::Client client_;
  std::unique_ptr<web::Renewing<aws::Key>> key_;
};

Result<std::string> first_set(const web::Lookup& settings,
                              std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    if (auto value = settings(name); value != "") {
      return value;
    }
  }
  return "";
}

bool is_plain_name(std::string_view name) {
  return std::ranges::all_of(
      name, [](char c) { return is_alphanumeric(c) || c == '-' || c == '.' || c == '_'; });
}

}  // namespace

Result<std::unique_ptr<BlobStore>> make_s3_store(const web::Lookup& settings) {
  AID_LET(bucket, settings("AID_S3_BUCKET"));
  AID_LET(region, first_set(settings, {"AWS_REGION", "AWS_DEFAULT_REGION"}));
  AID_LET(own_server, first_set(settings, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}));
  AID_LET(ca_file, first_set(settings, {"AID_CA_BUNDLE", "AWS_CA_BUNDLE"}));
  AID_LET(scratch_dir, settings("AID_SCRATCH_DIR"));
  region = region.empty() ? kFirstRegion : region;
  // On AWS a default name would be some stranger's bucket.
  bucket = bucket.empty() && !own_server.empty() ? "aid-blobs" : bucket;
  if (bucket.empty() || !is_plain_name(bucket) || !is_plain_name(region)) {
    return web::invalid_setting(
        "AID_S3_BUCKET must be the name of a bucket, without s3:// or a path, and "
        "AWS_REGION that of a region");
  }
  // The certificate of AWS covers no name with a dot.
  std::string url = bucket.contains('.')
                        ? fmt::format("https://s3.{}.amazonaws.com/{}", region, bucket)
                        : fmt::format("https://{}.s3.{}.amazonaws.com", bucket, region);
  if (!own_server.empty()) {
    AID_LET(endpoint, web::Endpoint::parse(own_server, "AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL"));
    url = endpoint.base() + '/' + bucket;
  }
  AID_LET(place, web::Endpoint::parse(url, "AID_S3_BUCKET"));
  auto service = std::make_unique<S3Bucket>(place, region, ca_file);
  AID_TRY(service->find_credential(settings));
  return make_object_store(std::move(service), scratch_dir);
}

}  // namespace aid::adapters
