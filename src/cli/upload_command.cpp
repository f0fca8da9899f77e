#include <fmt/core.h>

#include "base/encoding.h"
#include "base/ids.h"
#include "base/percent.h"
#include "cli/client_support.h"
#include "client/local_file.h"

namespace aid::cli {
namespace {

Result<json::Object> upload(client::ApiClient& api, const Arguments& arguments,
                            const std::string& path, StatusLine& status) {
  AID_LET(file, client::LocalFile::open(path));
  const std::string name = client::presentable(path.substr(path.rfind('/') + 1));
  client::Request request = file.upload(
      fmt::format("/v1/documents{}?name={}&reference={}",
                  arguments.document.empty() ? "" : '/' + arguments.document + "/versions",
                  percent_encode(name), percent_encode(arguments.reference)),
      to_hex(random_bytes(16)));
  request.progress = [&](std::uint64_t done) { status.show_transfer(name, done, file.size); };
  AID_LET(reply, api.send(request));
  if (!reply.is_ok() || !reply.body.contains("version_id")) {
    return fail(Fault::kConflict, "upload_refused", reply.complaint());
  }
  if (arguments.no_wait) {
    return reply.body;
  }
  status.print(stderr, "");
  status.show([&] { return "Scanning " + name; });
  return api.await_verdict(reply.body);
}

}  // namespace

Result<> run_upload(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (!arguments.document.empty() && !DocumentId::parse(arguments.document)) {
    return fail(Fault::kInvalid, "invalid_id", "--document is the UUID of a document");
  }
  AID_LET(server, server_of(invocation));
  client::ApiClient api(server);
  StatusLine status;
  std::size_t failed = 0;
  bool any_is_blocked = false;
  for (const std::string& path : arguments.files) {
    const std::string shown = client::presentable(path);
    const auto version = upload(api, arguments, path, status);
    if (version) {
      any_is_blocked |= !arguments.no_wait && client::status_of(*version) != "clean";
      status.print(stdout, arguments.json ? json::serialize(*version) + '\n'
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
                fmt::format("{} of {} files were not uploaded", failed, arguments.files.size()));
  }
  return any_is_blocked ? found_something() : Result<>();
}

}  // namespace aid::cli
