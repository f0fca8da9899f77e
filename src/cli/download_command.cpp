#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/encoding.h"
#include "base/ids.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/client_support.h"
#include "client/local_file.h"

namespace aid::cli {
namespace {

namespace fs = std::filesystem;

Result<json::Object> find_version(client::ApiClient& api, const std::string& id) {
  auto version = api.get("/v1/versions/" + id);
  if (version || version.error().fault != Fault::kNotFound) {
    return version;
  }
  auto document = api.get("/v1/documents/" + id);
  if (!document && document.error().fault == Fault::kNotFound) {
    document.error().detail = "the workspace has no version or document with that id";
  }
  AID_TRY(document);
  return json::object_at(*document, "latest_version");
}

// A stranger chose the name, so it may not lead elsewhere, hide, or pass for a flag.
std::string safe_name(std::string_view given) {
  constexpr std::size_t kLongestOnDisk = 255;
  std::string name = replace_all(client::presentable(given), "/", "_");
  if (name.empty() || name.starts_with('.') || name.starts_with('-')) {
    name.insert(0, "_");
  }
  const std::size_t excess = name.size() - std::min(name.size(), kLongestOnDisk - 3);
  return name.substr(character_start(name, excess));
}

Result<> fetch(client::ApiClient& api, const json::Object& version, const Descriptor& into,
               StatusLine& status) {
  const std::string name = client::presentable(json::string_at(version, "name"));
  Hasher hasher;
  Result<> written;
  const auto reply = api.send(
      {.path = fmt::format("/v1/versions/{}/content", json::string_at(version, "version_id")),
       .download =
           [&](std::string_view bytes) {
             hasher.update(bytes);
             written = write_all(into, bytes) ? Result<>() : fail_system("write the file");
             return written.has_value();
           },
       .progress =
           [&](std::uint64_t done) {
             status.show_transfer(name, done, json::integer_at(version, "size").value_or(0));
           }});
  AID_TRY(written);
  AID_TRY(reply);
  if (!reply->is_ok()) {
    return fail(Fault::kConflict, "download_refused", reply->complaint());
  }
  if (hasher.finish().hex() != json::string_at(version, "sha256")) {
    return fail(Fault::kConflict, "digest_mismatch", "what arrived is not what was scanned");
  }
  return {};
}

Result<> copy_permissions(const fs::path& replaced, const Descriptor& file) {
  struct stat before{};
  if (stat(replaced.c_str(), &before) == 0 && fchmod(file.get(), before.st_mode & 0777) != 0) {
    return fail_system("keep the file's permissions");
  }
  return {};
}

// The file gets its name only once it is whole.
Result<> save(client::ApiClient& api, const json::Object& version, const fs::path& path,
              bool replaces, StatusLine& status) {
  const auto exists = [&] {
    return fail(Fault::kConflict, "file_exists",
                path.string() + " exists: name the file with --output to replace it");
  };
  if (std::error_code ignored; !replaces && fs::exists(fs::symlink_status(path, ignored))) {
    return exists();
  }
  const fs::path partial =
      path.parent_path() / fmt::format(".aid-{}.partial", to_hex(random_bytes(8)));
  // Without a name where the file system can do that, so that a kill leaves nothing behind.
  const Descriptor unnamed(
      open((path.parent_path() / ".").c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
  const Descriptor file(unnamed
                            ? dup(unnamed.get())
                            : open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) {
    return fail_system("create the file");
  }
  Result<> done = copy_permissions(path, file);
  if (done) {
    done = fetch(api, version, file, status);
  }
  if (done && unnamed &&
      linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", file.get()).c_str(), AT_FDCWD,
             partial.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    done = fail_system("name the file");
  }
  if (done &&
      renameat2(AT_FDCWD, partial.c_str(), AT_FDCWD, path.c_str(),
                replaces ? 0 : RENAME_NOREPLACE) != 0 &&
      // Some network file systems know only the plain kind.
      (errno != EINVAL || rename(partial.c_str(), path.c_str()) != 0)) {
    done = errno == EEXIST ? exists() : fail_system("name the file");
  }
  unlink(partial.c_str());
  return done;
}

}  // namespace

Result<> run_download(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const auto id = Uuid::parse(trim(arguments.id));
  if (!id) {
    return fail(Fault::kInvalid, "invalid_id", "ID is the UUID of a version or a document");
  }
  AID_LET(server, server_of(invocation));
  client::ApiClient api(server);
  StatusLine status;
  AID_LET(found, find_version(api, id->text()));
  status.show([] { return "Waiting for the verdict"; });
  AID_LET(version, api.await_verdict(found));
  status.print(stderr, "");
  const std::string name = safe_name(json::string_at(version, "name"));
  if (client::status_of(version) != "clean") {
    status.print(stderr, "aid download: it is not released: " + verdict_line(version, name));
    return found_something();
  }

  std::error_code ignored;
  const bool is_folder = arguments.output.empty() || fs::is_directory(arguments.output, ignored);
  // Such as /dev/stdout, which must not be replaced.
  const bool leads_elsewhere =
      fs::is_other(arguments.output, ignored) || fs::is_symlink(arguments.output, ignored);
  if (arguments.output == "-" || (!is_folder && leads_elsewhere)) {
    const Descriptor stream(
        arguments.output == "-"
            ? dup(STDOUT_FILENO)
            : open(arguments.output.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    return stream ? fetch(api, version, stream, status) : fail_system("open the output");
  }
  const fs::path path = is_folder ? fs::path(arguments.output) / name : fs::path(arguments.output);
  AID_TRY(save(api, version, path, !is_folder, status));
  version["path"] = tidy_text(path.string());
  status.print(stdout, (arguments.json ? json::serialize(version) : path.string()) + '\n');
  return {};
}

}  // namespace aid::cli
