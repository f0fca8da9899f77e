#include "client/walk.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/file.h"
#include "client/local_file.h"

namespace aid::client {

Result<Walk> Walk::begin(const std::string& folder, bool follows_links) {
  Walk walk(folder + '/', follows_links);
  if (const auto entry = walk.visit("", true)) {
    return fail(Fault::kInvalid, "invalid_folder",
                "DIR cannot be read as a folder: " + entry->obstacle);
  }
  return walk;
}

std::optional<Entry> Walk::next() {
  while (!levels_.empty()) {
    errno = 0;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing.
    const dirent* item = readdir(levels_.back().listing.get());
    if (item == nullptr) {
      Entry broken{.path = levels_.back().path, .obstacle = errno == 0 ? "" : last_system_error()};
      levels_.pop_back();
      if (!broken.obstacle.empty()) {
        return broken;
      }
    } else if (const std::string name = item->d_name; name != "." && name != "..") {
      if (auto entry = visit(levels_.back().path + name)) {
        return entry;
      }
    }
  }
  return std::nullopt;
}

std::optional<Entry> Walk::visit(const std::string& path, bool is_top) {
  const std::string whole = top_ + path;
  struct stat status{};
  const bool is_link = !is_top && lstat(whole.c_str(), &status) == 0 && S_ISLNK(status.st_mode);
  if (stat(whole.c_str(), &status) != 0) {
    if (errno == ELOOP) {
      return Entry{path, "a link loop"};
    }
    return Entry{path, is_link && errno == ENOENT ? "a broken link" : last_system_error()};
  }
  const std::pair identity(status.st_dev, status.st_ino);
  if (std::ranges::count(levels_, identity, &Level::identity) > 0) {
    return Entry{path, "a link loop"};
  }
  if (is_link && !follows_links_) {
    return Entry{path, "a link; --follow-links takes it"};
  }
  if (!S_ISDIR(status.st_mode)) {
    return Entry{path, S_ISREG(status.st_mode) ? "" : "not a regular file"};
  }
  Level level{{opendir(whole.c_str()), closedir}, is_top ? "" : path + '/', identity};
  if (!level.listing) {
    return Entry{path, last_system_error()};
  }
  levels_.push_back(std::move(level));
  return std::nullopt;
}

Result<std::vector<Entry>> list_files(const std::vector<std::string>& paths) {
  std::vector<Entry> files;
  for (const std::string& path : paths) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      return fail(Fault::kInvalid, "file_missing",
                  fmt::format("{}: {}", presentable(path), last_system_error()));
    }
    if (!S_ISDIR(status.st_mode)) {
      files.push_back({path, S_ISREG(status.st_mode) ? "" : "not a regular file"});
      continue;
    }
    const auto first = std::ssize(files);
    AID_LET(walk, Walk::begin(path, true));
    while (auto entry = walk.next()) {
      entry->path.insert(0, path.ends_with('/') ? path : path + '/');
      files.push_back(std::move(*entry));
    }
    std::ranges::sort(files.begin() + first, files.end(), {}, &Entry::path);
  }
  return files;
}

}  // namespace aid::client
