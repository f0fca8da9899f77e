#include <fmt/core.h>

#include <filesystem>

#include "cli/logins.h"
#include "cli/operator.h"

namespace aid::cli {

Result<std::unique_ptr<BlobStore>> provision_blob_store(const Settings& settings) {
  if (std::error_code ignored;
      settings.text("AID_BLOB_STORE") == "file" &&
      std::filesystem::create_directories(settings.text("AID_BLOB_DIR"), ignored)) {
    std::filesystem::permissions(settings.text("AID_BLOB_DIR"), std::filesystem::perms::others_all,
                                 std::filesystem::perm_options::remove, ignored);
  }
  AID_LET(store, make_blob_store(settings, BlobAccess::kReadAndWrite));
  AID_TRY(store->provision());
  return std::move(store);
}

Result<std::vector<std::string>> provision_queues(const Settings& settings) {
  // The default queue is a table, which `aid migrate` makes.
  if (settings.text("AID_QUEUE") == "postgres") {
    return {};
  }
  db::Pool unused("", 0);
  AID_LET(queue, make_queue(settings, unused));
  std::vector<std::string> names{std::string(kPoisonQueue)};
  std::ranges::transform(job_kinds(), std::back_inserter(names), queue_of_kind);
  for (const std::string& name : names) {
    AID_TRY(queue->provision(name));
  }
  return names;
}

Result<> run_provision(const Invocation& invocation) {
  // Before a move it is given the new store, which a running stack's own must not replace.
  Invocation own = invocation;
  if (own.settings.is_given("AID_BLOB_STORE")) {
    own.arguments.data_dir.clear();
  }
  AID_LET(settings, settings_for_operator(own));
  AID_TRY(provision_blob_store(settings));
  AID_LET(queues, provision_queues(settings));
  if (invocation.arguments.json) {
    print_json({{"blob_store", settings.text("AID_BLOB_STORE")},
                {"queues", json::Array(queues.begin(), queues.end())}});
    return {};
  }
  fmt::print("The blob store ({}) is there.\n", settings.text("AID_BLOB_STORE"));
  for (const std::string& name : queues) {
    fmt::print("The queue {} is there.\n", name);
  }
  return {};
}

}  // namespace aid::cli
