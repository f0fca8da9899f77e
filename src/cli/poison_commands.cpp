#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "base/encoding.h"
#include "base/file.h"
#include "cli/operator.h"
#include "reconcile/poison.h"

namespace aid::cli {

Result<> run_poison_list(const Invocation& invocation) {
  using json::string_at;
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(settings, settings_for_operator(invocation));
  AID_LET(queue, make_queue(settings, *database));
  AID_LET(depth, queue->depth(kPoisonQueue));
  json::Array items;
  AID_TRY(reconcile::PoisonReader(*queue).read(
      invocation.arguments.limit, [&](const Delivery& message) {
        items.emplace_back(reconcile::describe_poison(message));
        return Result<>();
      }));
  if (invocation.arguments.json) {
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

Result<> run_poison_save(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const std::string& path = arguments.output;
  AID_LET(database, connect_as_operator(invocation));
  AID_LET(settings, settings_for_operator(invocation));
  AID_LET(queue, make_queue(settings, *database));
  // Only a new file, which also rules out a terminal.
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) {
    return fail_system("create " + path);
  }

  reconcile::PoisonReader reader(*queue);
  std::size_t saved = 0;
  AID_TRY(reader.read(SIZE_MAX, [&](const Delivery& message) {
    json::Object line = reconcile::describe_poison(message);
    line["body_base64"] = to_base64(message.body);
    ++saved;
    return write_all(file, json::serialize(line) + '\n') ? Result<>()
                                                         : fail_system("write " + path);
  }));
  const Descriptor folder(
      open(std::filesystem::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (!folder || fsync(file.get()) != 0 || fsync(folder.get()) != 0) {
    return fail_system("sync " + path);
  }
  AID_LET(removed, arguments.remove ? reader.remove() : 0);
  if (arguments.json) {
    print_json({{"saved", saved}, {"removed", removed}});
  } else {
    fmt::print("Messages saved: {}. Removed from the queue: {}.\n", saved, removed);
  }
  return {};
}

}  // namespace aid::cli
