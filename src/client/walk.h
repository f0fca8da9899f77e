#pragma once

#include <dirent.h>
#include <sys/types.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"

namespace aid::client {

struct Entry {
  // From the top of the walk.
  std::string path;
  // Why it is no file to import. Empty if it is one.
  std::string obstacle;
};

// Everything under a folder, in no order. It holds one open folder for each level and no list, so
// its memory does not grow with the number of files. One thread at a time.
class Walk {
 public:
  [[nodiscard]] static Result<Walk> begin(const std::string& folder, bool follows_links);

  // Empty at the end.
  [[nodiscard]] std::optional<Entry> next();

 private:
  struct Level {
    std::unique_ptr<DIR, int (*)(DIR*)> listing;
    // Empty, or with a slash at its end.
    std::string path;
    std::pair<dev_t, ino_t> identity;
  };

  Walk(std::string top, bool follows_links) : top_(std::move(top)), follows_links_(follows_links) {}

  // Goes into a folder, and says nothing of it unless it cannot.
  [[nodiscard]] std::optional<Entry> visit(const std::string& path, bool is_top = false);

  std::string top_;
  bool follows_links_;
  std::vector<Level> levels_;
};

// The files that `paths` name, and those under each folder among them, sorted folder by folder.
// Each entry's path starts as it was given.
[[nodiscard]] Result<std::vector<Entry>> list_files(const std::vector<std::string>& paths);

}  // namespace aid::client
