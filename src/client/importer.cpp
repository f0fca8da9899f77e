#include "client/importer.h"

#include <fmt/core.h>

#include <ranges>

#include "base/percent.h"
#include "base/text.h"
#include "base/unicode.h"
#include "client/crew.h"
#include "documents/catalog.h"

namespace aid::client {
namespace {

// Empty if no document with this reference has a version with these bytes.
Result<json::Object> find_version(ApiClient& api, const std::string& reference,
                                  const std::string& digest) {
  for (Pages pages("/v1/documents?reference=" + percent_encode(reference));;) {
    AID_LET(item, pages.next(api));
    if (!item) {
      return json::Object();
    }
    const json::Object& latest = json::object_at(*item, "latest_version");
    if (json::string_at(latest, "sha256") == digest) {
      return latest;
    }
    AID_LET(document,
            json::integer_at(latest, "version_number") == 1
                ? json::Object()
                : api.get(fmt::format("/v1/documents/{}", json::string_at(latest, "document_id"))));
    for (const json::Value& version : json::array_at(document, "versions") | std::views::reverse) {
      if (json::string_at(version.as_object(), "sha256") == digest) {
        return version.as_object();
      }
    }
  }
}

Result<Imported> store(ApiClient& api, const ImportOptions& options, const std::string& path) {
  const auto file = LocalFile::open(options.folder + '/' + path);
  if (!file) {
    return Imported{.why = file.error().detail};
  }
  const std::string shown = presentable(path);
  const std::string name = shown.substr(shown.rfind('/') + 1);
  const std::string reference = reference_for(options, shown);
  if (trim(name).empty()) {
    return Imported{.why = "its name is blank"};
  }
  AID_LET(known, find_version(api, reference, file->sha256.hex()));
  if (!known.empty() || options.is_dry_run) {
    return Imported{.outcome = known.empty() ? Imported::Outcome::kNew : Imported::Outcome::kKnown,
                    .size = file->size,
                    .version = known};
  }
  return import_bytes(api, options, *file,
                      {.name = name,
                       .reference = reference,
                       .waits = options.waits,
                       .key = "import-" + sha256(file->sha256.bytes + reference).hex()});
}

}  // namespace

// The end of a long path tells most, and the digest keeps it apart from others.
std::string reference_for(const ImportOptions& options, const std::string& own) {
  constexpr std::size_t kRoomForDigest = 80;
  std::string whole = presentable(options.prefix) + own;
  if (count_characters(whole) <= documents::kLongestReference) {
    return whole;
  }
  const std::size_t start = whole.size() - (documents::kLongestReference - kRoomForDigest);
  return sha256(whole).hex() + "..." + whole.substr(character_start(whole, start));
}

Result<Imported> import_bytes(ApiClient& api, const ImportOptions& options, const LocalFile& file,
                              Upload upload) {
  using enum Imported::Outcome;
  upload.is_low_priority = true;
  upload.progress = as_increments(options.on_bytes);
  auto reply = upload_file(api, file, upload);
  if (!reply && reply.error().fault == Fault::kConflict) {
    return Imported{.outcome = reply.error().code == "file_unreadable" ? kSkipped : kRefused,
                    .why = reply.error().detail};
  }
  AID_TRY(reply);
  if (reply->status == 507) {
    return fail(Fault::kNoSpace, "storage_full", reply->complaint());
  }
  if (!reply->is_ok() || !reply->body.contains("version_id")) {
    return Imported{.outcome = reply->status == 410 ? kSkipped : kRefused,
                    .why = reply->complaint(),
                    .is_key_spent = reply->problem() == "deleted"};
  }
  return Imported{.outcome = reply->is_replay ? kKnown : kNew,
                  .size = file.size,
                  .version = std::move(reply->body)};
}

Result<Imported> with_verdict(ApiClient& api, const ImportOptions& options, Imported stored) {
  if (stored.version.empty() || !options.waits || options.is_dry_run) {
    return stored;
  }
  auto judged = api.await_verdict(stored.version);
  if (!judged && judged.error().fault == Fault::kNotFound) {
    return Imported{.why = "its document was deleted before its verdict"};
  }
  AID_TRY(judged);
  stored.version = std::move(*judged);
  return stored;
}

// Each thread takes a file from its lookup to its verdict, so no more files wait for a scan than
// there are threads.
Result<> import_folder(const Server& server, const ImportOptions& options, const OnImported& each) {
  AID_LET(walk, Walk::begin(options.folder, options.follows_links));
  return work_through(
      server, options.parallel,
      [&](ApiClient&) { return Result<std::optional<Entry>>(walk.next()); },
      [&](ApiClient& api, const Entry& entry) -> Result<Imported> {
        AID_LET(stored, entry.obstacle.empty() ? store(api, options, entry.path)
                                               : Imported{.why = entry.obstacle});
        return with_verdict(api, options, std::move(stored));
      },
      [&](const Entry& entry, const Imported& imported) {
        each(entry.path, imported);
        return Result<>();
      });
}

}  // namespace aid::client
