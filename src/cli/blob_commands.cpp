#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "reconcile/copy.h"
#include "service/wiring.h"
#include "settings/store_places.h"

namespace aid::cli {
namespace {

struct CopyOptions {
  std::string target;
  bool trust_sizes = false;

  void declare(CLI::App& command) {
    command.add_option("--to", target, "azure[:CONTAINER], s3[:BUCKET] or file:FOLDER")->required();
    command.add_flag("--trust-sizes", trust_sizes,
                     "Do not read again what is there with the right size");
  }
};

// `to` is a store, and may go on with a colon and a place in it.
Result<Settings> target_settings(const Settings& source, std::string_view to) {
  auto [store, place] = cut(to, ':');
  place.remove_prefix(place.starts_with("//") ? 2 : 0);
  const auto setting = store_places().find(store);
  if (setting == store_places().end()) {
    return fail(Fault::kInvalid, "invalid_target",
                "--to is like azure, azure:CONTAINER, s3:BUCKET or file:FOLDER");
  }
  Settings target = source;
  target.set("AID_BLOB_STORE", std::string(store));
  if (!place.empty()) {
    target.set(setting->second, std::string(place));
  }
  const std::string from_place = source.text(setting->second);
  const std::string to_place = target.text(setting->second);
  if (std::error_code ignored;
      source.text("AID_BLOB_STORE") == store &&
      (from_place == to_place || std::filesystem::equivalent(from_place, to_place, ignored))) {
    return fail(Fault::kInvalid, "invalid_target",
                "--to names the store that AID_BLOB_STORE has in use");
  }
  return target;
}

std::string summary_of(const reconcile::CopyTally& tally) {
  return fmt::format("Copied and verified: {} ({}). There already: {}.", tally.copied,
                     format_size(tally.copied_bytes), tally.already_there);
}

Result<> run_blobs_copy(const Invocation& invocation, const CopyOptions& options) {
  AID_LET(settings, invocation.operator_settings());
  AID_LET(of_target, target_settings(settings, options.target));
  AID_LET(source, service::make_blob_store(settings, BlobAccess::kRead));
  AID_LET(target, service::make_blob_store(of_target, BlobAccess::kReadAndWrite));
  AID_TRY(source->check());
  AID_TRY(target->check());
  AID_LET(database, invocation.connect_as_reader());

  const bool shows_progress = isatty(STDERR_FILENO) != 0 && !invocation.json;
  auto tally = reconcile::copy_blobs(*database, *source, *target, options.trust_sizes,
                                     [&](const reconcile::CopyTally& so_far) {
                                       if (shows_progress) {
                                         fmt::print(stderr, "{}\r", summary_of(so_far));
                                       }
                                     });
  if (!tally) {
    tally.error().detail += ". The same command goes on from there.";
    return std::unexpected(tally.error());
  }
  json::Object problems;
  std::string text = summary_of(*tally) + '\n';
  for (const auto& [name, found] : tally->problems) {
    problems[name] = {{"count", found.count},
                      {"samples", json::Array(found.samples.begin(), found.samples.end())}};
    text += fmt::format("\n{}: {}\n  {}\n", name, found.count, fmt::join(found.samples, "\n  "));
  }
  if (invocation.json) {
    print_json({{"copied", tally->copied},
                {"copied_bytes", tally->copied_bytes},
                {"already_there", tally->already_there},
                {"problems", problems}});
  } else {
    fmt::print("{}", text);
  }
  return problems.empty() ? Result<>() : found_something();
}

}  // namespace

void add_blob_commands(CommandGroup program) {
  CommandGroup blobs = program.add_group("blobs", "Manage the blob store");
  blobs.add({.name = "copy",
             .help = "Copy every blob to another store, and verify it",
             .audience = kForStores},
            run_blobs_copy);
}

}  // namespace aid::cli
