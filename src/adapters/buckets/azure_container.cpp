#include "adapters/azure/index_tags.h"
#include "adapters/buckets/outside_bucket.h"
#include "adapters/web/xml.h"
#include "base/ids.h"
#include "base/percent.h"

namespace aid::adapters {
namespace {

// Only a blob's current bytes are guarded. Set Blob Tags takes no ETag, so the tags are written
// under a lease that was granted for one.
class GuardedContainer final : public OutsideBucket {
 public:
  using OutsideBucket::OutsideBucket;

  Result<> check() override {
    AID_TRY(ask({.query = {{"restype", "container"}, {"comp", "list"}, {"maxresults", "1"}}},
                kRightToList));
    return {};
  }

  Result<BucketPage> list(const std::string& prefix, const std::string& marker) override {
    web::Fields query{{"restype", "container"},
                      {"comp", "list"},
                      {"maxresults", "1000"},
                      {"prefix", prefix},
                      {"marker", marker}};
    std::erase_if(query, [](const auto& field) { return field.second.empty(); });
    AID_LET(response, ask({.query = query}, kRightToList));
    const web::Xml results(response.body, "EnumerationResults");

    BucketPage page{.next_marker = results.root().child_value("NextMarker")};
    bool is_sound = results && (marker.empty() || page.next_marker != marker);
    for (const pugi::xml_node blob : results.root().child("Blobs").children("Blob")) {
      const pugi::xml_node name = blob.child("Name");
      const pugi::xml_node properties = blob.child("Properties");
      const auto written_at = web::parse_time(properties.child_value("Last-Modified"));
      is_sound &= written_at.has_value();
      page.objects.push_back({.key = name.attribute("Encoded").as_bool()
                                         ? percent_decode(name.child_value())
                                         : name.child_value(),
                              .etag = generation_of_etag(properties.child_value("Etag")),
                              .size = properties.child("Content-Length").text().as_ullong(),
                              .written_at_ms = written_at.value_or(0)});
    }
    return is_sound ? Result<BucketPage>(std::move(page)) : fault_of(response, "");
  }

  Result<ObjectTags> read_tags(const ObjectVersion& object) override {
    AID_TRY(head_of(object));
    return current_tags(object);
  }

  Result<> change_tags(const ObjectVersion& object,
                       const std::function<Result<>(ObjectTags&)>& change) override {
    // The id is ours, so a try whose reply was lost does not stand in the way of the next.
    const std::string lease = Uuid::generate().text();
    AID_LET(etag, acquire(object, lease));
    const auto change_leased = [&]() -> Result<> {
      // The answer's own ETag counts too, for a server that ignores the condition.
      AID_LET(tags, etag == object.etag ? current_tags(object) : object_missing());
      AID_TRY(change(tags));
      return set_tags(object, lease, tags);
    };
    Result<> changed = change_leased();
    // If this fails, the lease runs out.
    std::ignore = call_lease(object, {{"x-ms-lease-action", "release"}, {"x-ms-lease-id", lease}});
    return changed;
  }

 private:
  static constexpr const char* kShortestLeaseSeconds = "15";
  static constexpr std::string_view kRightToList =
      "the right to list blobs (blobs/read, or l in a SAS)";

  Result<web::Response> call_lease(const ObjectVersion& object, web::Fields headers) {
    return send({.key = object.key,
                 .query = {{"comp", "lease"}},
                 .request = {.method = "PUT", .headers = std::move(headers)}});
  }

  // Returns the ETag of what it has leased.
  Result<std::string> acquire(const ObjectVersion& object, const std::string& lease) {
    web::Fields headers{{"x-ms-lease-action", "acquire"},
                        {"x-ms-lease-duration", kShortestLeaseSeconds},
                        {"x-ms-proposed-lease-id", lease},
                        {"if-match", etag_of_generation(object.etag)}};
    const auto acquired = call_lease(object, std::move(headers));
    if (has_status(acquired, 412)) {
      return object_missing();
    }
    if (has_status(acquired, 409)) {
      return fail(Fault::kUnavailable, "object_leased", "somebody else holds the blob's lease");
    }
    if (!acquired || !acquired->is_ok()) {
      return fault_of(acquired, "the right to lease blobs (blobs/write, or w in a SAS)");
    }
    return generation_of_etag(acquired->header("etag"));
  }

  Result<ObjectTags> current_tags(const ObjectVersion& object) {
    const auto response = send({.key = object.key, .query = {{"comp", "tags"}}});
    if (has_status(response, 400)) {
      return fail(Fault::kInvalid, "bucket_has_no_tags",
                  "the storage account has no blob index tags. Use a general-purpose v2 account "
                  "without a hierarchical namespace.");
    }
    auto tags = azure::parse_index_tags(body_if_ok(response));
    if (!tags) {
      return fault_of(response, "the right to read tags (blobs/tags/read, or t in a SAS)");
    }
    return std::move(*tags);
  }

  Result<> set_tags(const ObjectVersion& object, const std::string& lease, const ObjectTags& tags) {
    AID_TRY(
        ask({.key = object.key,
             .query = {{"comp", "tags"}},
             .request = {.method = "PUT",
                         .headers = {{"content-type", "application/xml"}, {"x-ms-lease-id", lease}},
                         .body = azure::index_tags_xml(tags)}},
            "the right to write tags (blobs/tags/write, or t in a SAS)"));
    return {};
  }

  std::vector<Result<>> try_to_tag(const ObjectVersion& absent) override {
    const std::string lease = Uuid::generate().text();
    return {without_value(acquire({.key = absent.key, .etag = "0x1"}, lease)),
            without_value(current_tags(absent)), set_tags(absent, lease, {})};
  }

  [[nodiscard]] web::Fields address_of(const ObjectVersion& /*object*/) const override {
    return {};
  }

  [[nodiscard]] std::string version_in(const web::Response& /*head*/) const override { return ""; }

  [[nodiscard]] std::string_view obstacle_in(const ObjectVersion& /*object*/,
                                             const web::Response& head) const override {
    if (head.header("x-ms-access-tier") == "Archive") {
      return "archived";
    }
    // An append blob or a page blob keeps its tags while its bytes change.
    return head.header("x-ms-blob-type") == "BlockBlob" ? "" : "changeable";
  }

  [[nodiscard]] std::string_view right_to_read() const override {
    return "the right to read blobs (blobs/read, or r in a SAS)";
  }
};

}  // namespace

std::unique_ptr<Bucket> guard_azure_container(std::unique_ptr<ObjectService> service,
                                              std::string scratch_dir) {
  return std::make_unique<GuardedContainer>(std::move(service), std::move(scratch_dir));
}

}  // namespace aid::adapters
