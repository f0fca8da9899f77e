#include <fmt/format.h>

#include <array>
#include <map>

#include "base/file.h"
#include "base/percent.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "cli/output.h"
#include "client/local_file.h"

namespace aid::cli {
namespace {

constexpr auto kAccessLogColumns = std::to_array<std::string_view>(
    {"at", "action", "via", "key_id", "document_id", "version_id", "subject_id", "detail", "id"});

struct AccessLogOptions {
  std::vector<std::string> actions;
  // By the API's names for them.
  std::map<std::string, std::string> filters;
  bool is_oldest_first = false;
  bool prints_csv = false;
  std::uint64_t limit = UINT64_MAX;

  void declare(CLI::App& command) {
    command.add_option("--action", actions, "Only these, such as download,deleted")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(not_blank());
    for (const auto& [flag, parameter, help] :
         {std::tuple("--document", "document_id", "Only those about this document"),
          std::tuple("--version", "version_id", "Only those about this version"),
          std::tuple("--key", "key_id", "Only those by the key with this id"),
          std::tuple("--after,--since", "after", "Only since 2026-03-02T09:15Z, or the last 36h"),
          std::tuple("--before,--until", "before", "Only those before such a time")}) {
      command.add_option(flag, filters[parameter], help)->check(not_blank());
    }
    command.add_flag("--oldest-first", is_oldest_first, "In the order in which they happened");
    command.add_option("--limit", limit, "The most to list (default: all)")
        ->check(CLI::PositiveNumber);
    command.add_flag("--csv", prints_csv, "Print CSV with a header")->excludes("--json");
  }

  [[nodiscard]] std::string path() const {
    constexpr std::uint64_t kLargestPage = 1000;
    std::string text = fmt::format("/v1/access-log?limit={}", std::min(limit, kLargestPage));
    auto parameters = filters;
    parameters["action"] = fmt::format("{}", fmt::join(actions, ","));
    parameters["sort"] = is_oldest_first ? "at" : "";
    for (const auto& [name, value] : parameters) {
      text += value.empty() ? "" : fmt::format("&{}={}", name, percent_encode(trim(value)));
    }
    return text;
  }
};

// No cell holds a user's text, so a spreadsheet finds no formula in one.
std::string access_log_row(const json::Object& entry, bool is_csv) {
  std::vector<std::string> cells;
  for (const std::string_view column : kAccessLogColumns) {
    const std::string cell = client::presentable(json::string_at(entry, column));
    const bool needs_quotes = is_csv && cell.find_first_of(",\"") != std::string::npos;
    cells.push_back(needs_quotes ? '"' + replace_all(cell, "\"", "\"\"") + '"' : cell);
  }
  return fmt::format("{}{}", fmt::join(cells, is_csv ? "," : "\t"), is_csv ? "\r\n" : "\n");
}

Result<> run_access_log(const Invocation& invocation, const AccessLogOptions& options) {
  AID_LET(server, invocation.server());
  client::ApiClient api(server);
  client::Pages pages(options.path());
  for (std::uint64_t count = 0; count < options.limit; ++count) {
    AID_LET(entry, pages.next(api));
    std::string text = count == 0 && options.prints_csv
                           ? fmt::format("{}\r\n", fmt::join(kAccessLogColumns, ","))
                           : "";
    if (entry) {
      text += invocation.json ? json::serialize(*entry) + '\n'
                              : access_log_row(*entry, options.prints_csv);
    }
    if (std::fputs(text.c_str(), stdout) == EOF) {
      // A reader like `head` has seen enough.
      return errno == EPIPE ? Result<>() : fail_system("write the output");
    }
    if (!entry) {
      break;
    }
  }
  return {};
}

}  // namespace

void add_access_log_command(CommandGroup program) {
  program.add({.name = "access-log",
               .help = "List or export who did what in a workspace",
               .audience = kForClient},
              run_access_log);
}

}  // namespace aid::cli
