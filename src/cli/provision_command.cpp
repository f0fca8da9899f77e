#include <fmt/core.h>

#include <filesystem>

#include "base/encoding.h"
#include "base/text.h"
#include "cli/operator.h"
#include "db/logins.h"
#include "db/sql_files.h"
#include "operations/logins.h"

namespace aid::cli {
namespace {

constexpr std::size_t kLongestLogin = 63;

// Returns the files, one for each login. A file that is there keeps its password.
Result<std::vector<std::string>> provision_logins(const Settings& settings,
                                                  const std::filesystem::path& folder) {
  AID_LET(url, settings.required("AID_DATABASE_URL"));
  AID_TRY(db::migrate(url, given_job_policy(settings)));
  if (std::error_code error; std::filesystem::create_directories(folder, error)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all, error);
  }
  const auto deadline = Deadline::after(db::kCallTimeout);
  AID_LET(administrator, db::Connection::open(url, deadline));
  AID_LET(server, administrator.run_script(db::setup_sql("describe_server"), deadline));

  std::vector<std::string> files;
  for (const operations::Login& login : operations::all_logins()) {
    // Logins belong to the cluster, where another database may have its own.
    const std::string user = fmt::format("{}_{}_login", server.at(0).text("database"), login.name);
    if (user.size() > kLongestLogin) {
      return fail(Fault::kInvalid, "invalid_setting",
                  "the database's name is too long to name logins after");
    }
    const std::string& path = files.emplace_back(folder / fmt::format("{}.url", login.name));
    std::string password = db::password_in(std::string(trim(read_small_file(path).value_or(""))));
    const bool is_new = password.empty();
    password = is_new ? to_hex(random_bytes(24)) : password;
    AID_LET(own, db::url_with_login(url, user, password));
    // The file comes first, so that no crash leaves a password that nobody knows.
    AID_TRY(is_new ? write_private_file(path, own + '\n') : Result<>());
    AID_TRY(db::ensure_login(administrator, user, password, db::role_of(login.principal)));
    if (auto tried = db::certify(own, login.principal,
                                 login.command.empty() ? db::Surplus::kAny : db::Surplus::kNone);
        !tried) {
      tried.error().detail = fmt::format(
          "trying the login {}: {}{}", user, tried.error().detail,
          tried.error().is_transient() ? ". It signs in by password, so pg_hba.conf must allow "
                                         "that; on Debian, put host=localhost in AID_DATABASE_URL."
                                       : "");
      return std::unexpected(tried.error());
    }
  }
  return files;
}

}  // namespace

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
  std::ranges::transform(operations::job_kinds(), std::back_inserter(names), queue_of_kind);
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
  const std::string& folder = invocation.arguments.credentials;
  AID_LET(logins, folder.empty() ? std::vector<std::string>() : provision_logins(settings, folder));
  AID_TRY(provision_blob_store(settings));
  AID_LET(queues, provision_queues(settings));
  if (invocation.arguments.json) {
    print_json({{"blob_store", settings.text("AID_BLOB_STORE")},
                {"queues", json::Array(queues.begin(), queues.end())},
                {"credentials", json::Array(logins.begin(), logins.end())}});
    return {};
  }
  if (!logins.empty()) {
    fmt::print("The schema is up to date, and {} has the URLs of {} logins.\n", folder,
               logins.size());
  } else if (settings.is_given("AID_DATABASE_URL")) {
    fmt::print("The database is left as it is: --credentials DIR sets it up.\n");
  }
  fmt::print("The blob store ({}) is there.\n", settings.text("AID_BLOB_STORE"));
  for (const std::string& name : queues) {
    fmt::print("The queue {} is there.\n", name);
  }
  return {};
}

}  // namespace aid::cli
