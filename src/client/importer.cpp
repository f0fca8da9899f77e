#include "client/importer.h"

#include <fmt/core.h>

#include <mutex>
#include <ranges>
#include <thread>

#include "base/percent.h"
#include "base/text.h"
#include "base/unicode.h"
#include "documents/catalog.h"

namespace aid::client {
namespace {

using Outcome = Imported::Outcome;

// The end of a long path tells most, and the digest keeps it apart from others.
std::string reference_of(const std::string& path) {
  constexpr std::size_t kRoomForDigest = 80;
  if (count_characters(path) <= documents::kLongestReference) {
    return path;
  }
  const std::size_t start = path.size() - (documents::kLongestReference - kRoomForDigest);
  return sha256(path).hex() + "..." + path.substr(character_start(path, start));
}

// Empty if no document with this reference has a version with these bytes.
Result<json::Object> find_version(ApiClient& api, const std::string& reference,
                                  const std::string& digest) {
  for (std::string cursor;;) {
    AID_LET(page, api.get(fmt::format("/v1/documents?reference={}&cursor={}",
                                      percent_encode(reference), percent_encode(cursor))));
    for (const json::Value& item : json::array_at(page, "items")) {
      const json::Object& latest = json::object_at(item.as_object(), "latest_version");
      if (json::string_at(latest, "sha256") == digest) {
        return latest;
      }
      AID_LET(document, json::integer_at(latest, "version_number") == 1
                            ? json::Object()
                            : api.get(fmt::format("/v1/documents/{}",
                                                  json::string_at(latest, "document_id"))));
      for (const json::Value& version :
           json::array_at(document, "versions") | std::views::reverse) {
        if (json::string_at(version.as_object(), "sha256") == digest) {
          return version.as_object();
        }
      }
    }
    cursor = json::string_at(page, "next_cursor");
    if (cursor.empty()) {
      return json::Object();
    }
  }
}

Result<Imported> store(ApiClient& api, const ImportOptions& options, const std::string& path) {
  AID_LET(file, LocalFile::open(options.folder + '/' + path));
  const std::string shown = presentable(path);
  const std::string name = shown.substr(shown.rfind('/') + 1);
  const std::string reference = reference_of(presentable(options.prefix) + shown);
  if (trim(name).empty()) {
    return Imported{.why = "its name is blank"};
  }
  AID_LET(known, find_version(api, reference, file.sha256.hex()));
  if (!known.empty() || options.is_dry_run) {
    return Imported{.outcome = known.empty() ? Outcome::kNew : Outcome::kKnown,
                    .size = file.size,
                    .version = known};
  }
  const std::string target =
      fmt::format("/v1/documents?priority=low&wait={}&name={}&reference={}", options.waits ? 30 : 0,
                  percent_encode(name), percent_encode(reference));
  AID_LET(reply,
          api.send(file.upload(target, "import-" + sha256(file.sha256.bytes + reference).hex())));
  if (reply.status == 507) {
    return fail(Fault::kNoSpace, "storage_full", reply.complaint());
  }
  if (!reply.is_ok()) {
    return Imported{.outcome = reply.status == 410 ? Outcome::kSkipped : Outcome::kRefused,
                    .why = reply.complaint()};
  }
  return Imported{.outcome = reply.is_replay ? Outcome::kKnown : Outcome::kNew,
                  .size = file.size,
                  .version = std::move(reply.body)};
}

Result<Imported> import_file(ApiClient& api, const ImportOptions& options,
                             const std::string& path) {
  auto stored = store(api, options, path);
  if (!stored && stored.error().code == "file_unreadable") {
    return Imported{.why = stored.error().detail};
  }
  if (!stored || !options.waits || options.is_dry_run) {
    return stored;
  }
  auto judged = api.await_verdict(stored->version);
  if (!judged && judged.error().fault == Fault::kNotFound) {
    return Imported{.why = "its document was deleted before its verdict"};
  }
  AID_TRY(judged);
  stored->version = std::move(*judged);
  return stored;
}

}  // namespace

// Each thread takes a file from its lookup to its verdict. So nothing is kept for a file that is
// done, and no more files wait for a scan than there are threads.
Result<> import_folder(const Server& server, const ImportOptions& options, Walk walk,
                       const std::function<void(const std::string& path, const Imported&)>& each) {
  std::mutex mutex;
  Result<> outcome;
  const auto next = [&] {
    const std::lock_guard lock(mutex);
    return outcome ? walk.next() : std::nullopt;
  };
  const auto work = [&] {
    ApiClient api(server);
    while (const auto entry = next()) {
      const auto imported = entry->obstacle.empty() ? import_file(api, options, entry->path)
                                                    : Imported{.why = entry->obstacle};
      const std::lock_guard lock(mutex);
      if (imported) {
        each(entry->path, *imported);
      } else {
        outcome = std::unexpected(imported.error());
      }
    }
  };
  std::vector<std::jthread> threads(options.parallel);
  for (std::jthread& thread : threads) {
    thread = std::jthread(work);
  }
  threads.clear();
  return outcome;
}

}  // namespace aid::client
