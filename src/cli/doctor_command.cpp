#include <fmt/format.h>

#include <set>

#include "base/log.h"
#include "base/units.h"
#include "cli/operator.h"
#include "cli/oversight.h"
#include "db/sql_files.h"
#include "operations/logins.h"
#include "reconcile/conditions.h"
#include "reconcile/job_checks.h"
#include "reconcile/orphans.h"
#include "reconcile/references.h"

namespace aid::cli {
namespace {

// Every check runs, whatever the others found, unless it needs what they showed to be broken.
class Doctor {
 public:
  Doctor(const Invocation& invocation, Settings settings)
      : invocation_(invocation), settings_(std::move(settings)) {}

  json::Array examine() {
    check_database();
    if (pool_) {
      check_logins();
      check_queue();
    } else {
      for (const auto* name : {"roles", "processes", "size", "queue"}) {
        note(name, "skipped", "it needs the database");
      }
    }
    check_store();
    check_scanner();
    check_sandbox();
    return results_;
  }

 private:
  void note(std::string_view name, std::string_view status, std::string_view detail,
            std::string_view remedy = {}) {
    results_.push_back({{"name", name},
                        {"status", status},
                        {"detail", detail},
                        {"remedy", remedy.empty() ? json::Value() : json::Value(remedy)}});
  }

  template <typename T>
  bool has_failed(std::string_view name, const Result<T>& result, std::string_view remedy) {
    if (!result) {
      const Error& error = result.error();
      note(name, "failed", error.detail.empty() ? error.code : error.detail, remedy);
    }
    return !result;
  }

  void check_database() {
    constexpr std::string_view kReach =
        "Start PostgreSQL, and check the host, port, login and password in AID_DATABASE_URL. For "
        "an `aid local`, give --data-dir.";
    const auto deadline = Deadline::after(db::kCallTimeout);
    const auto url = database_url(invocation_, "reporter");
    if (has_failed("database", url, kReach)) {
      return;
    }
    auto connection = db::Connection::open(*url, deadline);
    const auto rows = connection
                          ? connection->run_script(db::setup_sql("describe_server"), deadline)
                          : std::unexpected(connection.error());
    if (has_failed("database", rows, kReach)) {
      return;
    }
    const db::Row& server = rows->at(0);
    if (server.boolean("is_read_only")) {
      note("database", "failed", "it is read-only",
           "Connect to the primary, with default_transaction_read_only off.");
    } else if (!server.is_null("switched_off")) {
      note("database", "failed", server.text("switched_off") + " is off",
           "Turn it on in postgresql.conf and reload. AID's promises rest on it.");
    } else {
      note("database", "ok",
           fmt::format("PostgreSQL {}, as {}", server.text("release"), server.text("login")));
    }
    if (!has_failed("schema", db::check_schema(*connection),
                    "Run the newest `aid migrate` as the database's owner, and use a login that "
                    "holds a role of AID.")) {
      note("schema", "ok", "it is this program's");
      pool_ = std::make_unique<db::Pool>(*url, 1);
    }
  }

  void check_logins() {
    const auto logins = operations::audit_logins(pool_->url());
    if (has_failed("roles", logins, "Run `aid doctor` again.")) {
      return;
    }
    std::size_t before = results_.size();
    for (const db::LoginAudit& login : *logins) {
      has_failed("roles", login.certified,
                 "REVOKE what is forbidden and GRANT the role. `aid migrate` does not undo a "
                 "change made by hand.");
    }
    if (results_.size() == before) {
      note("roles", "ok", fmt::format("{} logins hold exactly their role", logins->size()));
    }

    before = results_.size();
    for (const operations::Login& process : operations::all_logins()) {
      if (process.without_it.empty()) {
        continue;
      }
      const std::string_view role = db::role_of(process.principal);
      const auto holds_role = [&](const db::LoginAudit& login) { return login.role == role; };
      if (std::ranges::none_of(*logins, holds_role)) {
        note("processes", process.is_essential() ? "failed" : "warning",
             fmt::format("no login holds {}, so {}", role, process.without_it),
             fmt::format("`aid provision --credentials DIR`, or CREATE ROLE name LOGIN PASSWORD "
                         "'...' IN ROLE {}. Then start `aid {}` with it.",
                         role, process.command));
      } else {
        expected_.emplace(role);
      }
    }
    if (check_health() && results_.size() == before) {
      note("processes", "ok", "one of each is at work");
    }
    check_size_limit();
  }

  // What the processes report, wherever they run. Returns whether that could be read.
  bool check_health() {
    auto healths = reconcile::read_health(*pool_, expected_processes());
    if (!healths && healths.error().fault == Fault::kDenied) {
      note("processes", "skipped", "it needs a login in aid_reporter or aid_operator");
      return false;
    }
    if (has_failed("processes", healths, "Read the database's log.")) {
      return false;
    }
    healths_ = std::move(*healths);
    std::erase_if(healths_, [&](const reconcile::ProcessHealth& health) {
      return !expected_.contains(health.process.role);
    });
    for (reconcile::ProcessHealth& health : healths_) {
      // A new deployment is examined before its first start.
      if (!health.has_ever_reported) {
        health.troubles.front().is_grave = false;
      }
    }
    for (const reconcile::Trouble& trouble : reconcile::all_troubles(healths_)) {
      note(trouble.part, trouble.is_grave ? "failed" : "warning", trouble.why, trouble.next_step);
    }
    return true;
  }

  [[nodiscard]] std::optional<std::uint64_t> reported_limit(db::Principal principal) const {
    const auto health = std::ranges::find_if(healths_, [&](const reconcile::ProcessHealth& one) {
      return one.process.role == db::role_of(principal);
    });
    return health == healths_.end() ? std::nullopt : health->largest_file;
  }

  void check_size_limit() {
    const auto scanned = reported_limit(operations::worker_login("scan").principal);
    const std::uint64_t uploaded =
        reported_limit(db::Principal::kApi).value_or(settings_.number("AID_MAX_UPLOAD_SIZE"));
    if (!scanned) {
      note("size", "skipped", "it needs a scan worker's report of the largest file that it scans");
    } else if (*scanned < uploaded) {
      note("size", "warning",
           fmt::format("a file may have {}, which is all that the scan workers' AID_MAX_SCAN_SIZE "
                       "lets them scan; AID_MAX_UPLOAD_SIZE would allow {}",
                       format_size(*scanned), format_size(uploaded)),
           "Raise AID_MAX_SCAN_SIZE together with the scanner's own limits, or lower "
           "AID_MAX_UPLOAD_SIZE. Larger files are refused with 413 meanwhile.");
    } else {
      note("size", "ok",
           fmt::format("a file may have {} (AID_MAX_UPLOAD_SIZE)", format_size(uploaded)));
    }
  }

  void check_queue() {
    const auto queue = make_queue(settings_, *pool_);
    auto flow = queue ? reconcile::measure_flow(*pool_, **queue) : std::unexpected(queue.error());
    if (!flow && flow.error().fault == Fault::kDenied) {
      note("queue", "skipped", "it needs a login in aid_reporter or aid_operator");
      return;
    }
    if (const auto fault = flow ? flow->queue_fault : std::nullopt) {
      flow = std::unexpected(*fault);
    }
    if (has_failed("queue", flow,
                   settings_.text("AID_QUEUE") == "postgres"
                       ? "Read the database's log."
                       : "Check the endpoint, and give this command a credential that may read "
                         "each queue's depth.")) {
      return;
    }
    std::vector<std::string> depths;
    for (const auto& [name, depth] : flow->depths) {
      depths.push_back(fmt::format("{} holds {}", name, depth));
    }
    note("queue", "ok", fmt::to_string(fmt::join(depths, ", ")));
    for (const reconcile::Backlog& backlog : flow->backlogs) {
      if (backlog.is_paused) {
        note("queue", "warning", fmt::format("{} jobs are paused", backlog.kind),
             fmt::format("`aid job resume {}`", backlog.kind));
      }
    }
  }

  // The newest blob shows a store that is another's, or an old copy.
  Result<> find_newest_blob(BlobStore& store) {
    using References = std::vector<reconcile::Reference>;
    const auto newest = pool_ ? reconcile::newest_references(*pool_, 1) : References();
    if (!pool_ || !newest) {
      note("store", "skipped",
           "whether it is this database's own: that needs a login in aid_reporter or aid_operator");
    }
    for (const reconcile::Reference& reference : newest.value_or(References())) {
      const BlobKey& key = reference.key;
      auto blob = store.open(key);
      if (!blob && blob.error().fault == Fault::kNotFound) {
        blob.error().detail = fmt::format("the newest blob, {}, is not in it", key.text());
      }
      AID_TRY(blob);
    }
    return {};
  }

  void check_conditions(BlobStore& store) {
    std::vector<std::string> ignored;
    const auto tried = reconcile::try_conditions(store, ignored);
    for (const std::string& what : ignored) {
      note("conditions", "failed", what, "Upgrade the server, or use one that keeps conditions.");
    }
    if (!tried && tried.error().fault == Fault::kDenied) {
      note("conditions", "skipped",
           "trying them all needs a credential that may write and delete; one that may only write "
           "leaves an orphan");
    } else if (!has_failed("conditions", tried, "Read the server's log.") && ignored.empty()) {
      note("conditions", "ok", "the server keeps those on writes and deletes");
    }
  }

  void check_store() {
    const bool is_folder = settings_.text("AID_BLOB_STORE") == "file";
    const std::string remedy =
        fmt::format("{} `aid reconcile` lists missing blobs.",
                    is_folder ? "Set AID_BLOB_DIR to the folder that the API writes, mount it, and "
                                "let this user read it."
                              : "Name the endpoint and container that the API writes, with a "
                                "credential that may read it.");
    const auto store = make_blob_store(settings_, BlobAccess::kRead);
    if (has_failed("store", store, remedy) || has_failed("store", (*store)->check(), remedy) ||
        has_failed("store", find_newest_blob(**store), remedy)) {
      return;
    }
    if (!is_folder) {
      check_conditions(**store);
    }
    const auto room = (*store)->free_space();
    const std::string detail = room ? format_size(*room) + " free" : "it answers";
    if (room && *room < settings_.number("AID_MAX_UPLOAD_SIZE")) {
      note("store", *room < kMiB ? "failed" : "warning", detail + ", less than AID_MAX_UPLOAD_SIZE",
           "Make room. `aid reconcile` counts the orphans that can go.");
    } else {
      note("store", "ok", detail);
    }
    if (pool_ && reconcile::orphan_deletion_is_frozen(*pool_) == true) {
      note("store", "warning", "orphan deletion is frozen since a restore",
           "Run `aid restore` if nobody has. Once you have saved the files uploaded after the "
           "backup, `aid restore --lift-freeze`.");
    }
  }

  void check_scanner() {
    const auto engine = make_scan_engine(settings_);
    if (has_failed("scanner", engine,
                   "Give `aid doctor` the scanner's settings, as a worker has them.")) {
      return;
    }
    const auto signatures = (*engine)->check();
    if (has_failed("scanner", signatures,
                   !signatures && signatures.error().is_transient() &&
                           signatures.error().code != "signatures_too_old"
                       ? "Start the scanner, or read its log. Files wait meanwhile, and go on by "
                         "themselves."
                       : "Do as that says. Files wait meanwhile, and go on by themselves.")) {
      return;
    }
    if ((*engine)->name() == "development") {
      note("scanner", "warning", "NO MALWARE PROTECTION: the development engine knows only EICAR",
           "Install ClamAV, and set AID_SCAN_ENGINE=clamd.");
    } else {
      note("scanner", "ok",
           fmt::format("{} passes every probe; signatures {}", (*engine)->name(), *signatures));
    }
  }

  void check_sandbox() {
    constexpr std::string_view kRemedy =
        "A worker needs room in AID_SCRATCH_DIR, and a kernel that allows seccomp filters.";
    const auto inspector = start_inspector(settings_, true);
    if (!has_failed("sandbox", inspector, kRemedy) &&
        !has_failed("sandbox", (*inspector)->check(), kRemedy)) {
      note("sandbox", "ok", "a child starts, and has scratch space");
    }
  }

  const Invocation& invocation_;
  Settings settings_;
  std::unique_ptr<db::Pool> pool_;
  // The roles that have a login.
  std::set<std::string> expected_;
  std::vector<reconcile::ProcessHealth> healths_;
  json::Array results_;
};

}  // namespace

Result<> run_doctor(const Invocation& invocation) {
  using json::string_at;
  // Whatever would be logged is in the results.
  log::configure("doctor", "off");
  AID_LET(settings, settings_for_operator(invocation));
  const json::Array results = Doctor(invocation, std::move(settings)).examine();
  const bool is_well = std::ranges::none_of(results, [](const json::Value& result) {
    return string_at(result.as_object(), "status") == "failed";
  });
  if (invocation.arguments.json) {
    print_json({{"ok", is_well}, {"checks", results}});
  } else {
    for (const json::Value& item : results) {
      const json::Object& result = item.as_object();
      const std::string_view status = string_at(result, "status");
      fmt::print("{:8} {:10} {}\n", status == "failed" ? "FAILED" : status,
                 string_at(result, "name"), string_at(result, "detail"));
      if (const std::string_view remedy = string_at(result, "remedy"); !remedy.empty()) {
        fmt::print("{:19} Mend: {}\n", "", remedy);
      }
    }
  }
  return is_well ? Result<>() : found_something();
}

}  // namespace aid::cli
