#pragma once

#include <functional>
#include <mutex>

#include "base/loop.h"
#include "http/message.h"
#include "reconcile/report.h"

namespace aid::console {

struct Process {
  std::string role;
  std::string command;
  std::string without_it;
  bool is_essential = false;
};

struct Options {
  // Without one it answers only to the names of this machine.
  std::string token;
  // Of a local stack, for the commands that it suggests.
  std::string data_dir;
  Duration recovery_grace{};
  std::vector<Process> processes;
  // It reads all that is stored, so it runs in the background and only while somebody is looking.
  std::function<reconcile::Inventory(const std::stop_token&)> take_inventory;
};

// The operators' page and what it reads. It has a reporter's login, so it can change nothing.
class Console : Pinned {
 public:
  Console(db::Database& database, Queue& queue, Options options);
  ~Console() { stopping_.request_stop(); }

  // May block.
  [[nodiscard]] http::Response answer(const http::Request& request);

 private:
  [[nodiscard]] std::optional<http::Response> refusal(const http::Request& request) const;
  [[nodiscard]] Result<json::Object> read(const http::Request& request, std::string_view what);
  [[nodiscard]] Result<json::Object> overview();
  [[nodiscard]] Result<json::Array> processes() const;
  [[nodiscard]] Result<json::Array> jobs(std::string_view statuses) const;
  [[nodiscard]] Result<json::Object> chart(std::string_view span);
  Duration refresh_inventory();

  struct Chart {
    json::Object points;
    Instant stale_at;
  };

  db::Database& database_;
  Queue& queue_;
  Options options_;
  std::stop_source stopping_;

  std::mutex mutex_;
  reconcile::Inventory inventory_;
  bool wants_inventory_ = false;
  Instant inventory_stale_at_;
  std::map<std::string, Chart, std::less<>> charts_;

  Loop inventories_;
};

}  // namespace aid::console
