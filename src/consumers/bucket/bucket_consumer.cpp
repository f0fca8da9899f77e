#include "consumers/bucket/bucket_consumer.h"

#include "base/metrics.h"
#include "buckets/objects.h"
#include "consumers/scan/scan_consumer.h"

namespace aid::buckets {
namespace {

constexpr metrics::Counter kObjectScans{"aid_bucket_scans_total",
                                        "Scans of guarded objects, rechecks among them."};
constexpr metrics::Counter kDownloaded{"aid_bucket_downloaded_bytes_total",
                                       "Bytes of guarded objects that were fetched for a scan."};

json::Object not_scanned(std::string_view reason) {
  return {{"status", "unscannable"}, {"reason", reason}, {"by_setting", true}};
}

}  // namespace

consumers::MadeConsumer BucketConsumer::start(consumers::Services& services) {
  auto consumer = std::make_unique<BucketConsumer>(services);
  AID_LET(listener,
          services.listen_for_events([&watch = consumer->watch_](std::string_view message) {
            return watch.take_event(message);
          }));
  consumer->listener_ = std::move(listener);
  return consumer;
}

BucketConsumer::BucketConsumer(consumers::Services& services)
    : inspector_(services.inspector()),
      engine_(services.engine()),
      largest_upload_(services.settings().number("AID_MAX_UPLOAD_SIZE")),
      buckets_(services.clouds()),
      watch_(services.database(), services.clouds(), buckets_,
             services.settings().duration("AID_LEASE")) {}

Result<> BucketConsumer::check() {
  AID_TRY(engine_.check());
  return inspector_.check();
}

Result<std::string> BucketConsumer::run(const jobs::Grant& grant) {
  const json::Object subject = json::parse_object(grant.subject).value_or(json::Object());
  const json::Object& described = json::object_at(subject, "object");
  if (described.empty()) {
    return object_missing();
  }
  AID_LET(place, parse_place(json::string_at(described, "url")));
  const auto bucket = buckets_.at(place);
  if (!bucket) {
    return fail(Fault::kUnavailable, "bucket_unavailable", bucket.error().detail);
  }
  const Task task{.grant = grant,
                  .subject = subject,
                  .bucket = **bucket,
                  .object = object_version_of(described),
                  .tag = verdict_tag(json::string_at(subject, "tags")),
                  .recorded = json::string_at(described, "security_status")};

  const bool wants_scan = json::flag_at(subject, "wants_scan");
  const auto result = wants_scan ? scan_and_tag(task) : restore_tag(task);
  if (result) {
    return json::serialize(*result);
  }
  if (result.error().code == "object_missing") {
    return object_missing();
  }
  // An outage is judged by calls that name no object, so no file can pass for one.
  if (const auto checked = task.bucket.check_rights(place.prefix); !checked) {
    return fail(Fault::kUnavailable, "bucket_unavailable", checked.error().detail);
  }
  // The next listing tries a tag again, so that needs no budget and no incident of its own.
  return wants_scan ? std::unexpected(result.error())
                    : fail(Fault::kUnavailable, "tag_not_written", result.error().detail);
}

Result<json::Object> BucketConsumer::restore_tag(const Task& task) {
  AID_TRY(write_tag(task, task.recorded));
  return json::Object();
}

Result<json::Object> BucketConsumer::scan_and_tag(const Task& task) {
  AID_LET(tags, task.bucket.read_tags(task.object));
  if (!task.tag.fits_beside(tags)) {
    return not_scanned("too_many_tags");
  }
  // Whoever has set it, no scan stands behind it. If it cannot be removed, the scan matters more.
  if (task.recorded != "clean" && task.tag.value_in(tags) == task.tag.clean) {
    std::ignore = write_tag(task, "pending");
  }

  AID_LET(result, judge(task));
  // A limit that was lowered since must not withdraw what was read in full.
  if (task.recorded == "clean" && json::string_at(result, "status") == "unscannable" &&
      json::flag_at(result, "by_setting")) {
    result = {};
  }
  const std::string status(result.empty() ? "clean" : json::string_at(result, "status"));
  if (status != task.recorded || task.tag.value_in(tags) != task.tag.value_for(status)) {
    const Result<> written = write_tag(task, status);
    if (!written && (status == "clean" || written.error().code == "object_missing")) {
      return std::unexpected(written.error());
    }
    // A threat is recorded and announced even so, and the tag follows in a job of its own.
    if (!written) {
      result["wants_tag"] = true;
    }
  }
  kObjectScans.add(1, {{"status", status}});
  result.erase("members");
  return std::move(result);
}

Result<json::Object> BucketConsumer::judge(const Task& task) {
  auto content = task.bucket.open(task.object);
  if (!content) {
    return content.error().code == "object_unscannable"
               ? Result<json::Object>(not_scanned(content.error().detail))
               : std::unexpected(content.error());
  }
  BlobReader& reader = **content;
  const std::uint64_t of_workspace =
      json::integer_at(task.subject, "max_upload_size").value_or(INT64_MAX);
  if (reader.size() > std::min({largest_upload_, of_workspace, engine_.largest_content()})) {
    return not_scanned("too_large");
  }
  AID_LET(file, reader.file(task.grant.deadline));
  kDownloaded.add(reader.size());
  return scan::scan_for_job(
      {.content = reader, .file = *file, .name = file_name_in(task.object.key)}, task.subject,
      inspector_, engine_, task.grant);
}

Result<> BucketConsumer::write_tag(const Task& task, std::string_view status) {
  return task.bucket.change_tags(task.object, [&](ObjectTags& tags) -> Result<> {
    // Its successor may know better by now.
    if (task.grant.abandoned.stop_requested()) {
      return fail(Fault::kTimeout, "attempt_timeout");
    }
    tags.erase(std::string(task.tag.key));
    if (const std::string_view value = task.tag.value_for(status); !value.empty()) {
      tags.emplace(task.tag.key, value);
    }
    return {};
  });
}

}  // namespace aid::buckets
