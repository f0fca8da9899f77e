#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "cli/commands.h"
#include "settings/setting_list.h"

namespace aid::cli {
namespace {

Result<> run_sample_config(const Invocation& /*invocation*/) {
  fmt::print(
      "# Settings for AID, with the defaults commented out. A flag or the environment beats this\n"
      "# file: max_upload_size is also --max-upload-size and AID_MAX_UPLOAD_SIZE. Keep secrets out "
      "of\n"
      "# it, by naming the file that holds each. deployment.md has the credentials for Azure and "
      "S3.\n");
  for (const Setting& setting : all_settings()) {
    if (setting.help.empty()) {
      continue;
    }
    // Where the systemd units and Debian's clamd have them.
    static const std::map<std::string_view, std::string_view> kChosen{
        {"AID_BLOB_DIR", "/var/lib/aid/blobs"}, {"AID_CLAMD_ADDRESS", "/run/clamav/clamd.ctl"}};
    if (kChosen.contains(setting.name)) {
      fmt::print("\n# {}.\n{} = \"{}\"\n", setting.help, setting.key(), kChosen.at(setting.name));
      continue;
    }
    const bool is_bare = setting.type == Setting::Type::kNumber || setting.fallback == "false";
    fmt::print("\n# {}.\n", setting.help);
    if (setting.type == Setting::Type::kChoice && !is_bare) {
      fmt::print("# One of: {}.\n", fmt::join(split(setting.allowed, ' '), ", "));
    }
    fmt::print("#{0}{1} = {2}{3}{2}\n", setting.key(),
               setting.type == Setting::Type::kSecret ? "_file" : "", is_bare ? "" : "\"",
               setting.fallback);
  }
  return {};
}

}  // namespace

void add_sample_config_command(CommandGroup program) {
  program.add({.name = "sample-config",
               .help = "Print a settings file with every default",
               .audience = kForNone,
               .has_shared_flags = false},
              run_sample_config);
}

}  // namespace aid::cli
