#include "local/signature_trial.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "base/text.h"
#include "local/clamd.h"
#include "local/supervisor.h"

namespace aid::local {
namespace {

bool is_yara_file(const std::filesystem::path& path) {
  const std::string suffix = to_lower(path.extension().string());
  return suffix == ".yar" || suffix == ".yara";
}

// The last rule that starts at this line or before it.
std::string rule_at(const std::filesystem::path& file, std::uint64_t number) {
  std::ifstream lines(file);
  std::string rule = "a rule";
  for (std::string line; number-- > 0 && std::getline(lines, line);) {
    const std::string tidy = on_one_line(line);
    const auto words = split(tidy, ' ');
    const auto keyword = std::ranges::find(words, "rule");
    if (words.end() - keyword > 1 && keyword - words.begin() <= 2 && !tidy.starts_with("//")) {
      rule = fmt::format("the rule {}", keyword[1].substr(0, keyword[1].find_first_of("{:")));
    }
  }
  return rule;
}

// "yyerror(): PATH line N WHAT" is a mistake in a rule, and "WHY, skipping YARA.NAME" a rule that
// needs more than ClamAV has.
std::optional<std::string> complaint_in(std::string_view line,
                                        const std::filesystem::path& folder) {
  constexpr std::string_view kSkipping = ", skipping YARA.";
  constexpr std::string_view kCopies = "/signatures/";
  if (const std::size_t at = line.find(kSkipping); at != std::string_view::npos) {
    const std::string_view why = line.substr(0, at);
    return fmt::format("clamd skips the rule {}: {}", line.substr(at + kSkipping.size()),
                       trim(why.substr(why.rfind(':') + 1)));
  }
  const std::size_t file_at = line.find(kCopies) + kCopies.size();
  const std::size_t number_at = line.find(" line ", file_at);
  if (line.contains("yyerror") && line.contains(kCopies) && number_at != std::string_view::npos) {
    const std::string_view file = line.substr(file_at, number_at - file_at);
    const auto [number, what] = cut(line.substr(number_at + 6), ' ');
    return fmt::format("clamd skips {}, at line {} of {}: {}",
                       rule_at(folder / file, parse_unsigned(number).value_or(0)), number, file,
                       what);
  }
  return line.contains("LibClamAV Error") ? std::optional(std::string(line)) : std::nullopt;
}

}  // namespace

Result<YaraTrial> try_yara_rules(const Settings& settings) {
  const std::filesystem::path folder = settings.text("AID_CLAMD_SIGNATURES");
  YaraTrial trial;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    trial.files += is_yara_file(entry.path()) && entry.file_size(unreadable) > 0 ? 1 : 0;
  }
  if (trial.files == 0) {
    return trial;
  }
  AID_LET(clamd, PrivateClamd::prepare(settings, {},
                                       [](const std::string& name) { return is_yara_file(name); }));
  Supervisor supervisor;
  AID_TRY(supervisor.start("clamd", clamd.server(), [&] { return clamd.probe(); }));
  std::ifstream log(clamd.server().log);
  for (std::string line; std::getline(log, line);) {
    if (auto complaint = line.contains("LibClamAV") ? complaint_in(line, folder) : std::nullopt) {
      trial.complaints.push_back(std::move(*complaint));
    }
  }
  return trial;
}

}  // namespace aid::local
