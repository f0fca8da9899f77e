#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "operations/poison.h"
#include "service/wiring.h"

namespace aid::cli {
namespace {

struct PoisonListOptions {
  std::size_t limit = 50;

  void declare(CLI::App& command) { add_limit(command, limit); }
};

Result<> run_poison_list(const Invocation& invocation, const PoisonListOptions& options) {
  using json::string_at;
  AID_LET(database, invocation.connect_as_operator());
  AID_LET(settings, invocation.operator_settings());
  AID_LET(queue, service::make_queue(settings, *database));
  AID_LET(listing, operations::list_poison(*queue, options.limit));
  const auto& [items, depth] = listing;
  if (invocation.json) {
    print_json({{"items", items}, {"depth", depth}});
    return {};
  }
  constexpr std::string_view kRow = "{:24}  {:36}  {:>8}  {}\n";
  if (!items.empty()) {
    fmt::print(kRow, "CAUSE", "JOB", "BYTES", "SHA-256");
  }
  for (const json::Value& item : items) {
    const json::Object& message = item.as_object();
    fmt::print(kRow, string_at(message, "cause"), string_at(message, "job_id"),
               json::integer_at(message, "size").value_or(0), string_at(message, "sha256"));
  }
  fmt::print("{} of {} poison messages.{}\n", items.size(), depth,
             items.empty() ? "" : " `aid poison save FILE` gives their bodies.");
  return {};
}

struct PoisonSaveOptions {
  std::string file;
  bool removes = false;

  void declare(CLI::App& command) {
    command.add_option("FILE", file, "A new file, for one JSON object a line")->required();
    command.add_flag("--remove", removes, "Then delete them from the queue");
  }
};

Result<> run_poison_save(const Invocation& invocation, const PoisonSaveOptions& options) {
  AID_LET(database, invocation.connect_as_operator());
  AID_LET(settings, invocation.operator_settings());
  AID_LET(queue, service::make_queue(settings, *database));
  AID_LET(counts, operations::save_poison(*queue, options.file, options.removes));
  const auto [saved, removed] = counts;
  if (invocation.json) {
    print_json({{"saved", saved}, {"removed", removed}});
  } else {
    fmt::print("Messages saved: {}. Removed from the queue: {}.\n", saved, removed);
  }
  return {};
}

}  // namespace

void add_poison_commands(CommandGroup program) {
  CommandGroup poison = program.add_group("poison", "Look into the poison queue");
  poison.add({.name = "list", .help = "List its messages, without their bodies"}, run_poison_list);
  poison.add({.name = "save", .help = "Write its messages to a file"}, run_poison_save);
}

}  // namespace aid::cli
