#include "client/export_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/ids.h"
#include "base/text.h"
#include "client/download.h"
#include "client/manifest.h"

namespace aid::client {
namespace {

Result<> check_owner(const std::filesystem::path& folder, std::string_view workspace) {
  std::error_code error;
  for (const std::string_view name : {kManifestName, kPartialManifestName}) {
    const auto first = ManifestReader(folder / name).next().value_or(std::nullopt);
    if (first && json::string_at(*first, kRecordKind) == "workspace") {
      return json::string_at(*first, "workspace_id") == workspace
                 ? Result<>()
                 : fail(Fault::kInvalid, "invalid_folder",
                        "DIR holds the export of another workspace: name a new folder");
    }
  }
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    // A new disk has the first, and a run that was killed before its first line the second.
    if (name != "lost+found" && (name != kPartialManifestName || entry->file_size(error) != 0)) {
      return fail(Fault::kInvalid, "invalid_folder",
                  "DIR is not empty, and holds no export to go on with: name a new folder");
    }
  }
  return {};
}

// Windows and memory sticks take none of the first kind. The second kind turns text around, so
// that "exe.pdf" may be shown for "fdp.exe".
std::string portable_name(std::string name) {
  for (const char c : std::string_view("<>:\"|?*")) {
    std::ranges::replace(name, c, '_');
  }
  for (const char last : std::string_view("\xaa\xab\xac\xad\xae")) {
    name = replace_all(name, std::string("\xe2\x80") + last, "_");
  }
  for (const char last : std::string_view("\xa6\xa7\xa8\xa9")) {
    name = replace_all(name, std::string("\xe2\x81") + last, "_");
  }
  if (name.ends_with('.') || name.ends_with(' ')) {
    name.back() = '_';
  }
  return safe_name(name);
}

}  // namespace

Result<ExportFolder> ExportFolder::begin(const std::filesystem::path& path,
                                         const json::Object& workspace) {
  std::error_code error;
  if (create_directories(path, error) && chmod(path.c_str(), 0700) != 0 && errno != EPERM) {
    return fail_system("make DIR private");
  }
  ExportFolder folder;
  folder.path_ = path;
  folder.folder_ = Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder.folder_) {
    return fail(
        Fault::kInvalid, "invalid_folder",
        "DIR cannot be used as a folder: " + (error ? error.message() : last_system_error()));
  }
  if (flock(folder.folder_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return fail(Fault::kConflict, "folder_in_use", "another `aid export` is writing to DIR");
  }
  const std::string_view id = json::string_at(workspace, "workspace_id");
  AID_TRY(check_owner(path, id));
  // It is cut only behind its new first line, so that it names its workspace at every moment.
  folder.manifest_ = Descriptor(open((path / kPartialManifestName).c_str(),
                                     O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!folder.manifest_) {
    return fail_system("create the manifest");
  }
  AID_TRY(folder.write("workspace", {{"format", kManifestFormat},
                                     {"workspace_id", id},
                                     {"name", json::string_at(workspace, "name")}}));
  if (ftruncate(folder.manifest_.get(), lseek(folder.manifest_.get(), 0, SEEK_CUR)) != 0) {
    return fail_system("write the manifest");
  }
  return folder;
}

Result<> ExportFolder::write(std::string_view kind, const json::Object& members) {
  json::Object record{{kRecordKind, kind}};
  record.insert(members.begin(), members.end());
  return write_all(manifest_, json::serialize(record) + '\n') ? Result<>()
                                                              : fail_system("write the manifest");
}

Result<> ExportFolder::finish(const json::Object& totals) {
  AID_TRY(write("end", totals));
  if (syncfs(folder_.get()) != 0 || fsync(manifest_.get()) != 0 ||
      rename((path_ / kPartialManifestName).c_str(), (path_ / kManifestName).c_str()) != 0 ||
      fsync(folder_.get()) != 0) {
    return fail_system("finish the manifest");
  }
  return {};
}

Result<std::string> exported_path(const json::Object& version) {
  const auto document = DocumentId::parse(json::string_at(version, "document_id"));
  const auto number = json::integer_at(version, "version_number");
  if (!document || !number) {
    return fail(Fault::kInternal, "request_refused", Reply{.status = 200}.complaint());
  }
  return fmt::format("files/{}/{}/{}", document->text(), *number,
                     portable_name(std::string(json::string_at(version, "name"))));
}

}  // namespace aid::client
