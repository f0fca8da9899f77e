#include <filesystem>

#include "base/ids.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/status_line.h"
#include "client/download.h"
#include "client/local_file.h"

namespace aid::cli {
namespace {

struct DownloadOptions {
  std::string id;
  std::string output;

  void declare(CLI::App& command) {
    command.add_option("ID", id, "Of a version, or of a document for its latest")->required();
    command.add_option("-o,--output", output,
                       "A file, a folder, or - for standard output (default: its own name, here)");
  }
};

client::Destination destination_of(const std::filesystem::path& output, const std::string& name) {
  using enum client::Destination::Kind;
  std::error_code ignored;
  if (output == "-") {
    return {.kind = kStandardOutput};
  }
  if (output.empty() || is_directory(output, ignored)) {
    return {.kind = kNewFile, .path = output / name};
  }
  // Such as /dev/stdout, which must not be replaced.
  const bool leads_elsewhere = is_other(output, ignored) || is_symlink(output, ignored);
  return {.kind = leads_elsewhere ? kStream : kFile, .path = output};
}

Result<> run_download(const Invocation& invocation, const DownloadOptions& options) {
  const auto id = Uuid::parse(trim(options.id));
  if (!id) {
    return fail(Fault::kInvalid, "invalid_id", "ID is the UUID of a version or a document");
  }
  AID_LET(server, invocation.server());
  client::ApiClient api(server);
  StatusLine status;
  AID_LET(found, client::find_download(api, id->text()));
  status.show([] { return "Waiting for the verdict"; });
  AID_LET(version, api.await_verdict(found));
  status.print(stderr, "");
  const std::string name = client::safe_name(json::string_at(version, "name"));
  if (client::status_of(version) != "clean") {
    status.print(stderr, "aid download: it is not released: " + verdict_line(version, name));
    return found_something();
  }

  client::Destination to = destination_of(options.output, name);
  to.scratch_dir = invocation.settings.text("AID_SCRATCH_DIR");
  const std::string shown = client::presentable(json::string_at(version, "name"));
  const std::uint64_t size = json::integer_at(version, "size").value_or(0);
  auto saved = client::download(
      api, version, to, [&](std::uint64_t done) { status.show_transfer(shown, done, size); });
  reword(saved, "file_exists", "{}: name the file with --output to replace it");
  if (saved && to.is_file()) {
    version["path"] = tidy_text(to.path.string());
    status.print(stdout, (invocation.json ? json::serialize(version) : to.path.string()) + '\n');
  }
  return saved;
}

}  // namespace

void add_download_command(CommandGroup program) {
  program.add({.name = "download",
               .help = "Save a clean file, and check its digest",
               .audience = kForClient},
              run_download);
}

}  // namespace aid::cli
