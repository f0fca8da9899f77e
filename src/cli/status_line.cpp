#include "cli/status_line.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/unicode.h"
#include "base/units.h"
#include "client/api_client.h"
#include "client/local_file.h"

namespace aid::cli {

StatusLine::StatusLine() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void StatusLine::show(const std::function<std::string()>& describe) {
  const std::lock_guard lock(mutex_);
  if (!is_terminal_ || (is_shown_ && since(shown_at_) < std::chrono::milliseconds(100))) {
    return;
  }
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  const std::string line = describe();
  // A line that wraps cannot be replaced.
  fmt::print(stderr, "\r{}\x1b[K",
             line.substr(0, character_start(line, window.ws_col > 0 ? window.ws_col - 1 : 79)));
  is_shown_ = true;
  shown_at_ = now();
}

void StatusLine::show_transfer(std::string_view name, std::uint64_t done, std::uint64_t total) {
  show([&] {
    constexpr std::uint64_t kWidth = 20;
    const std::uint64_t percent = std::min(done, total) * 100 / std::max<std::uint64_t>(total, 1);
    return fmt::format("[{:<{}}] {:3}% of {}  {}", std::string(percent * kWidth / 100, '#'), kWidth,
                       percent, format_size(total), name);
  });
}

void StatusLine::print(std::FILE* stream, std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(is_shown_, false)) {
    std::ignore = std::fputs("\r\x1b[K", stderr);
  }
  std::ignore = std::fwrite(text.data(), 1, text.size(), stream);
  std::ignore = std::fflush(stream);
}

void FileProgress::add_file() {
  ++files_;
  show();
}

void FileProgress::add_bytes(std::uint64_t bytes) {
  bytes_ += bytes;
  show();
}

void FileProgress::show() {
  status_.show([this] {
    const std::uint64_t done = files_;
    const std::uint64_t total = std::max(done, total_);
    const auto elapsed = static_cast<std::uint64_t>(since(began_).count()) + 1;
    const std::string line = fmt::format("{} of {} files, {}", done, total, format_size(bytes_));
    return done == 0
               ? line
               : fmt::format(
                     "{}, {} a second, about {} left", line, done * 1000 / elapsed,
                     format_duration(std::chrono::seconds((total - done) * elapsed / done / 1000)));
  });
}

std::string verdict_line(const json::Object& version, std::string_view name) {
  const std::string line =
      fmt::format("{}\t{}\t{}", client::presentable(client::status_of(version)),
                  client::presentable(json::string_at(version, "version_id")), name);
  const std::string_view cause = client::cause_of(version);
  return line + (cause.empty() ? "" : '\t' + client::presentable(cause)) + '\n';
}

}  // namespace aid::cli
