#include "support/cluster.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <thread>

#include "base/file.h"
#include "base/log.h"
#include "db/schema.h"
#include "local/postgres.h"
#include "operations/logins.h"
#include "support/helpers.h"

namespace aid::test {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kPassword = "only-for-tests";

class Cluster : Pinned {
 public:
  Cluster() {
    log::configure("test", "off");
    auto folder = must(local::DataFolder::take(root_.path()));
    postgres_ = must(local::PrivatePostgres::prepare(folder, std::string(kPassword)));
    server_ = must(local::spawn(postgres_.server));

    const auto deadline = Deadline::after(60s);
    while (!db::Connection::open(url("postgres", "postgres"), deadline) && !deadline.passed()) {
      std::this_thread::sleep_for(10ms);
    }
    run("CREATE DATABASE migrated");
    must(db::migrate(url("postgres", "migrated"), {}));
    auto administrator = must(db::Connection::open(url("postgres", "postgres"), deadline));
    for (const operations::Login& login : operations::all_logins()) {
      const std::string role(db::role_of(login.principal));
      must(db::ensure_login(administrator, role + "_login", std::string(kPassword), role));
    }
  }

  ~Cluster() {
    kill(server_, SIGQUIT);
    waitpid(server_, nullptr, 0);
  }

  [[nodiscard]] std::string url(std::string_view role, std::string_view database) const {
    return fmt::format("postgresql://{}{}:{}@127.0.0.1:{}/{}", role,
                       role == "postgres" ? "" : "_login", kPassword, postgres_.port, database);
  }

  void run(const std::string& statement) const {
    const auto deadline = Deadline::after(60s);
    must(must(db::Connection::open(url("postgres", "postgres"), deadline))
             .run_script(statement, deadline));
  }

 private:
  TemporaryFolder root_;
  local::PrivatePostgres postgres_;
  pid_t server_ = 0;
};

const Cluster& cluster() {
  static const Cluster kCluster;
  return kCluster;
}

std::string next_name() {
  static int count = 0;
  return fmt::format("test_{}", ++count);
}

}  // namespace

TestDatabase::TestDatabase(Schema schema) : name_(next_name()), administrator_(url("postgres"), 1) {
  cluster().run(fmt::format("CREATE DATABASE {} TEMPLATE {}", name_,
                            schema == Schema::kCurrent ? "migrated" : "template0"));
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has started the cluster.
TestDatabase::~TestDatabase() {
  std::ignore = db::Pool(cluster().url("postgres", "postgres"), 1)
                    .query(fmt::format("DROP DATABASE {} WITH (FORCE)", name_), {});
}

std::string TestDatabase::url(std::string_view role) const {
  return cluster().url(role, name_);
}

void TestDatabase::add_login(std::string_view role) const {
  auto administrator = must(db::Connection::open(url("postgres"), Deadline::after(60s)));
  must(
      db::ensure_login(administrator, fmt::format("{}_login", role), std::string(kPassword), role));
}

std::string TestDatabase::script(const std::string& path) {
  return must(read_small_file(AID_TESTS_DIR "/" + path));
}

void TestDatabase::install_witness() const {
  const auto deadline = Deadline::after(60s);
  must(must(db::Connection::open(url("postgres"), deadline))
           .run_script(script("invariants/witness.sql"), deadline));
}

std::string TestDatabase::sql(const std::string& statement, db::Params params) {
  std::string values;
  for (const db::Row& row : must(administrator_.query(statement, params))) {
    values += (values.empty() ? "" : "; ") + row.text("v");
  }
  return values;
}

}  // namespace aid::test
