#pragma once

#include <dirent.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"

// The files that a client may name. A fault's detail is for that client: it holds no path.
namespace aid::clamd_proxy {

// Callable from any thread.
class AllowedFolders {
 public:
  // Takes absolute paths with commas between. Refuses one that is no folder.
  [[nodiscard]] static Result<AllowedFolders> parse(std::string_view list);

  // Opens a regular file or a folder, if that is where `path` leads and it lies beneath one of
  // them. Of any other place it does not even tell whether something is there.
  [[nodiscard]] Result<Descriptor> open(const std::string& path) const;

 private:
  std::vector<std::string> folders_;
};

struct FoundFile {
  // It starts as the client has written it.
  std::string path;
  Result<Descriptor> file;
};

// The file at a path, or everything under the folder there. It goes from descriptor to descriptor,
// so that no link leads it astray, whenever that was made. One thread at a time.
class FileWalk {
 public:
  FileWalk(const AllowedFolders& allowed, std::string top)
      : allowed_(allowed), top_(std::move(top)) {}

  // Empty at the end.
  [[nodiscard]] std::optional<FoundFile> next();

 private:
  struct Level {
    std::unique_ptr<DIR, int (*)(DIR*)> listing;
    std::string path;
  };

  // Goes into a folder, and says nothing of it unless it cannot.
  [[nodiscard]] std::optional<FoundFile> visit(FoundFile found);
  [[nodiscard]] std::optional<FoundFile> visit_entry(const std::string& name);

  const AllowedFolders& allowed_;
  std::optional<std::string> top_;
  std::vector<Level> levels_;
};

}  // namespace aid::clamd_proxy
