#pragma once

#include <memory>

#include "adapters/web/client.h"
#include "contracts/blob_store.h"

// What Azure Blob Storage and S3 share: everything but how they sign, list, and take parts.
namespace aid::adapters {

// Before it is addressed and signed.
struct ObjectCall {
  // Empty for the container itself.
  std::string key;
  web::Fields query;
  web::Request request;

  // One that carries a part of a blob may take longer.
  [[nodiscard]] Deadline deadline() const {
    const bool carries_bytes = request.upload != nullptr || request.download != nullptr;
    return Deadline::after(std::chrono::seconds(carries_bytes || !request.body.empty() ? 120 : 20));
  }
};

struct PartialUpload {
  std::string key;
  // Random. The blob keeps it, which shows after a lost reply whose commit it was.
  std::string writer;
  std::string id;
  std::vector<std::string> parts;
};

struct ObjectPage {
  std::vector<ListedBlob> blobs;
  // Empty after the last page.
  std::string next;
};

// Callable from any thread.
class ObjectService : public Interface {
 public:
  [[nodiscard]] virtual std::string_view name() const = 0;
  [[nodiscard]] virtual std::string writer_header() const = 0;
  [[nodiscard]] virtual Result<web::Response> call(const ObjectCall& call) = 0;

  [[nodiscard]] virtual Result<> add_part(PartialUpload& upload, const web::Spool& part) = 0;
  // Both only create, and answer with an "etag" header.
  [[nodiscard]] virtual Result<web::Response> put(const PartialUpload& upload,
                                                  const web::Spool& whole) = 0;
  [[nodiscard]] virtual Result<web::Response> join_parts(const PartialUpload& upload) = 0;
  // For a service that does not drop unjoined parts by itself.
  virtual void drop_parts(const PartialUpload& /*upload*/) {}
  [[nodiscard]] virtual Result<std::uint64_t> drop_parts_older_than(Duration /*age*/) { return 0; }

  [[nodiscard]] virtual Result<ObjectPage> list(const std::string& marker) = 0;
  [[nodiscard]] virtual Result<> create_container() = 0;

  [[nodiscard]] std::unexpected<Error> failure(const Result<web::Response>& response) const {
    return web::failure("blob_store_unavailable", name(), response);
  }
};

[[nodiscard]] inline std::string body_if_ok(const Result<web::Response>& response) {
  return response && response->is_ok() ? response->body : "";
}

// The same for an ETag in a header, where it has quotes, and in a list, where it may not.
[[nodiscard]] inline std::string generation_of_etag(std::string etag) {
  std::erase(etag, '"');
  return etag;
}

// It makes no call until it is used.
[[nodiscard]] std::unique_ptr<BlobStore> make_object_store(std::unique_ptr<ObjectService> service,
                                                           std::string scratch_dir);

}  // namespace aid::adapters
