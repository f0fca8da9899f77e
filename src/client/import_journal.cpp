#include "client/import_journal.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <fstream>

#include "base/ids.h"
#include "base/text.h"

namespace aid::client {

ImportJournal::ImportJournal(const std::filesystem::path& path, bool writes) {
  std::error_code ignored;
  const auto status = symlink_status(path, ignored);
  if (exists(status) && !is_regular_file(status)) {
    return;
  }
  std::ifstream lines(path);
  for (std::string line; std::getline(lines, line);) {
    // A power cut may have torn a line.
    if (const auto [step, id] = cut(trim(line), ' '); Uuid::parse(id)) {
      earlier_[std::string(step)] = id;
    }
  }
  if (writes) {
    file_ = Descriptor(
        open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
  }
}

std::string ImportJournal::find(const std::string& step) const {
  const auto found = earlier_.find(step);
  return found == earlier_.end() ? "" : found->second;
}

void ImportJournal::note(const std::string& step, std::string_view id) const {
  if (file_) {
    std::ignore = write_all(file_, fmt::format("{} {}\n", step, id));
  }
}

}  // namespace aid::client
