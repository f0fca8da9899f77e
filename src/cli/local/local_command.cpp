#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <filesystem>

#include "base/encoding.h"
#include "base/log.h"
#include "cli/local/postgres.h"
#include "cli/local/supervisor.h"
#include "cli/wiring.h"
#include "http/server.h"
#include "tenants/api_keys.h"

namespace aid::cli {
namespace {

using local::DataFolder;

struct Login {
  // As local.json names it.
  std::string_view name;
  std::string_view role;
  db::Principal principal;
  bool is_process = false;
};

// The processes start in this order and stop in reverse, so the API is the first to go.
constexpr auto kLogins = std::to_array<Login>({
    {"worker", "aid_scan_worker", db::Principal::kScanWorker, true},
    {"dispatcher", "aid_dispatcher", db::Principal::kDispatcher, true},
    {"api", "aid_api", db::Principal::kApi, true},
    {"reporter", "aid_reporter", db::Principal::kReporter},
    {"repair", "aid_repair", db::Principal::kRepair},
    {"operator", "aid_operator", db::Principal::kOperator},
});

// The settings for the processes. What they would refuse is refused here, before anything starts.
Result<Settings> stack_settings(const Invocation& invocation) {
  Settings settings = invocation.settings;
  const Arguments& arguments = invocation.arguments;
  if (!arguments.scanner.empty()) {
    settings.set("AID_SCAN_ENGINE", arguments.scanner);
  }
  if (arguments.scanner == "development") {
    settings.set_unless_given("DEPLOYMENT_ENVIRONMENT", "local");
    settings.set_unless_given("ALLOW_UNSAFE_DEVELOPMENT_SCAN_ENGINE", "true");
  }
  AID_TRY(make_scan_engine(settings));
  // Here the settings of this start hold, and not what an earlier one stored.
  for (const auto* stored : {"AID_MAX_ATTEMPTS", "AID_RETRY_BACKOFF", "AID_ATTEMPT_TIMEOUT"}) {
    settings.set(stored, settings.text(stored));
  }
  return settings;
}

class LocalStack {
 public:
  LocalStack(Settings settings, DataFolder folder)
      : settings_(std::move(settings)), folder_(std::move(folder)) {}

  Result<> run(std::optional<std::uint16_t> port) {
    AID_TRY(place_api(port));
    AID_TRY(place_blobs());
    AID_TRY(start_database());
    AID_TRY(provision());
    AID_TRY(ensure_workspace());
    AID_TRY(start_processes());
    AID_TRY(publish());
    fmt::print("AID is ready at http://{}. Its API key is in {}. Stop it with Ctrl-C.\n",
               settings_.text("AID_LISTEN"), folder_.path("local.json"));
    std::ignore = std::fflush(stdout);

    supervisor_.run([this] {
      if (const auto published = publish(); !published) {
        log::error("local_json_not_written", {published.error()});
      }
    });
    folder_.unpublish();
    return {};
  }

 private:
  Result<> place_api(std::optional<std::uint16_t> port) {
    auto wanted = http::Address::parse(settings_.text("AID_LISTEN")).value_or(http::Address());
    wanted.port = port.value_or(wanted.port);
    auto address = http::probe(wanted);
    if (!address) {
      address.error().detail += ": choose another with --port";
      return std::unexpected(address.error());
    }
    settings_.set("AID_LISTEN", address->text());
    return {};
  }

  Result<> place_blobs() {
    settings_.set_unless_given("AID_BLOB_DIR", folder_.path("blobs"));
    AID_TRY(make_blob_store(settings_, BlobAccess::kReadAndWrite));
    settings_.set("AID_BLOB_DIR", std::filesystem::absolute(settings_.text("AID_BLOB_DIR")));
    return {};
  }

  Result<std::string> password_of(std::string_view login) {
    const std::string name = fmt::format("{}_password", login);
    if (folder_.recall(name).empty()) {
      AID_TRY(folder_.remember({{name, to_hex(random_bytes(24))}}));
    }
    return folder_.recall(name);
  }

  Result<> start_database() {
    if (folder_.recall("admin_password").empty() &&
        std::filesystem::exists(folder_.path("postgres"))) {
      return fail(
          Fault::kNotFound, "data_folder_damaged",
          folder_.path("secrets.json") + ", which holds the database's password, is missing");
    }
    AID_LET(password, password_of("admin"));
    AID_LET(postgres, local::PrivatePostgres::prepare(folder_, password));
    postgres_ = std::move(postgres);
    urls_["admin"] = postgres_.url(local::kAdministrator, password);
    return supervisor_.start("postgres", postgres_.server, [this]() -> Result<> {
      AID_TRY(db::Connection::open(urls_["admin"], Deadline::after(db::kCallTimeout)));
      return {};
    });
  }

  Result<> provision() {
    AID_TRY(db::migrate(urls_["admin"], given_job_policy(settings_)));
    AID_LET(administrator, db::Connection::open(urls_["admin"], Deadline::after(db::kCallTimeout)));
    for (const Login& login : kLogins) {
      const std::string user = fmt::format("{}_login", login.role);
      AID_LET(password, password_of(login.name));
      AID_TRY(db::ensure_login(administrator, user, password, login.role));
      const std::string url = postgres_.url(user, password);
      urls_.emplace(login.name, url);
      AID_TRY(db::certify(url, login.principal));
    }
    return {};
  }

  // local.json always offers a key that works, so a revoked one is replaced.
  Result<> ensure_workspace() {
    db::Pool as_api(urls_["api"], 1);
    const std::string secret = folder_.recall("api_key");
    AID_LET(access, tenants::authenticate(as_api, {&secret, 1}));
    if (access.front()) {
      return {};
    }
    db::Pool as_operator(urls_["operator"], 1);
    const WorkspaceId known =
        WorkspaceId::parse(folder_.recall("workspace_id")).value_or(WorkspaceId());
    auto key = tenants::create_key(
        as_operator, {.workspace = known, .scopes = {.read = true, .write = true}}, "aid local");
    if (!key && key.error().fault == Fault::kNotFound) {
      key = tenants::create_workspace(as_operator, "local");
    }
    AID_TRY(key);
    return folder_.remember({{"workspace_id", key->workspace.text()}, {"api_key", key->secret}});
  }

  Result<> start_processes() {
    // The settings are resolved already, and another login's URL must reach no process.
    Variables environment = process_environment();
    std::erase_if(environment, [](const auto& entry) { return entry.first.starts_with("AID_"); });
    for (const auto& [name, value] : settings_.given()) {
      environment[name] = value;
    }
    const std::string program = std::filesystem::read_symlink("/proc/self/exe");
    for (const Login& login : kLogins) {
      if (login.is_process) {
        const std::string name(login.name);
        environment["AID_DATABASE_URL"] = urls_[name];
        AID_TRY(supervisor_.start(
            name,
            {.words = {program, name}, .environment = environment, .log = folder_.log_of(name)}));
      }
    }
    return {};
  }

  [[nodiscard]] Result<> publish() const {
    const auto object_of = [](const auto& map) {
      json::Object object;
      for (const auto& [name, value] : map) {
        object[name] = value;
      }
      return object;
    };
    return folder_.publish({{"url", "http://" + settings_.text("AID_LISTEN")},
                            {"workspace_id", folder_.recall("workspace_id")},
                            {"api_key", folder_.recall("api_key")},
                            {"blob_dir", settings_.text("AID_BLOB_DIR")},
                            {"pids", object_of(supervisor_.pids())},
                            {"database_urls", object_of(urls_)}});
  }

  Settings settings_;
  DataFolder folder_;
  local::PrivatePostgres postgres_;
  Variables urls_;
  // Last, so that every child has stopped before the folder's lock goes.
  local::Supervisor supervisor_;
};

}  // namespace

Result<> run_local(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  AID_LET(settings, stack_settings(invocation));
  if (std::error_code error; !std::filesystem::exists("/proc/self/exe", error)) {
    return fail(Fault::kUnavailable, "proc_missing", "/proc is not mounted");
  }
  AID_LET(folder, DataFolder::take(arguments.data_dir.empty() ? "aid-data" : arguments.data_dir));
  auto ran = LocalStack(std::move(settings), std::move(folder)).run(arguments.port);
  return !ran && ran.error().code == "interrupted" ? Result<>() : ran;
}

}  // namespace aid::cli
