#pragma once

#include <atomic>
#include <cstdio>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "base/deadline.h"
#include "base/interface.h"
#include "base/json.h"

// How the commands that handle files show their progress.
namespace aid::cli {

// One line on standard error that keeps being replaced, if that is a terminal. Callable from any
// thread.
class StatusLine : Pinned {
 public:
  StatusLine();
  ~StatusLine() { print(stderr, ""); }

  [[nodiscard]] bool is_terminal() const { return is_terminal_; }

  // `describe` is called at most ten times a second.
  void show(const std::function<std::string()>& describe);
  void show_transfer(std::string_view name, std::uint64_t done, std::uint64_t total);
  // Prints in its place what is to stay.
  void print(std::FILE* stream, std::string_view text);

 private:
  bool is_terminal_;
  std::mutex mutex_;
  bool is_shown_ = false;
  Instant shown_at_;
};

// Shows how far a run over many files has come. Callable from any thread.
class FileProgress : Pinned {
 public:
  FileProgress(StatusLine& status, std::uint64_t total) : status_(status), total_(total) {}

  void add_file();
  void add_bytes(std::uint64_t bytes);

 private:
  void show();

  StatusLine& status_;
  std::uint64_t total_;
  Instant began_ = now();
  std::atomic<std::uint64_t> files_ = 0;
  std::atomic<std::uint64_t> bytes_ = 0;
};

// STATUS, VERSION_ID and `name` between tabs, and the threat or reason if there is one.
[[nodiscard]] std::string verdict_line(const json::Object& version, std::string_view name);

}  // namespace aid::cli
