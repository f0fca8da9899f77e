#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "cli/password_file.h"
#include "cli/status_line.h"
#include "client/local_file.h"
#include "client/upload.h"

namespace aid::cli {
namespace {

struct UploadOptions {
  std::vector<std::string> files;
  std::string document;
  std::string reference;
  bool no_wait = false;
  PasswordFile password_file;

  void declare(CLI::App& command) {
    command.add_option("FILE", files, "Each becomes a document")->required();
    command.add_option("--document", document, "Add them as versions of this one instead")
        ->check(not_blank());
    command.add_option("--reference", reference, "Your own name for the document");
    command.add_flag("--no-wait", no_wait, "Do not wait for verdicts");
    password_file.declare(command);
  }
};

Result<json::Object> upload(client::ApiClient& api, const UploadOptions& options,
                            const std::string& path, const std::string& password,
                            StatusLine& status) {
  const std::string name = client::presentable(path.substr(path.rfind('/') + 1));
  AID_LET(file, client::LocalFile::open(path));
  const auto show = [&](std::uint64_t sent) { status.show_transfer(name, sent, file.size); };
  AID_LET(reply, client::upload_file(api, file,
                                     {.name = name,
                                      .document = DocumentId::parse(options.document),
                                      .reference = options.reference,
                                      .password = password,
                                      .progress = show}));
  if (!reply.is_ok() || !reply.body.contains("version_id")) {
    return fail(Fault::kConflict, "upload_refused", reply.complaint());
  }
  if (options.no_wait) {
    return reply.body;
  }
  status.print(stderr, "");
  status.show([&] { return "Scanning " + name; });
  return api.await_verdict(reply.body);
}

Result<> run_upload(const Invocation& invocation, const UploadOptions& options) {
  if (!options.document.empty() && !DocumentId::parse(options.document)) {
    return fail(Fault::kInvalid, "invalid_id", "--document is the UUID of a document");
  }
  AID_LET(server, invocation.server());
  AID_LET(password, options.password_file.read());
  client::ApiClient api(server);
  StatusLine status;
  std::size_t failed = 0;
  bool any_is_blocked = false;
  for (const std::string& path : options.files) {
    const std::string shown = client::presentable(path);
    const auto version = upload(api, options, path, password, status);
    if (version) {
      any_is_blocked |= !options.no_wait && client::status_of(*version) != "clean";
      status.print(stdout, invocation.json ? json::serialize(*version) + '\n'
                                           : verdict_line(*version, shown));
    } else if (version.error().fault == Fault::kConflict) {
      ++failed;
      status.print(stderr, fmt::format("aid upload: {}: {}\n", shown, version.error().detail));
    } else {
      return std::unexpected(version.error());
    }
  }
  if (failed > 0) {
    return fail(Fault::kConflict, "upload_failed",
                fmt::format("{} of {} files were not uploaded", failed, options.files.size()));
  }
  return any_is_blocked ? found_something() : Result<>();
}

}  // namespace

void add_upload_command(CommandGroup program) {
  program.add({.name = "upload",
               .help = "Upload files, and wait for their verdicts",
               .audience = kForClient},
              run_upload);
}

}  // namespace aid::cli
