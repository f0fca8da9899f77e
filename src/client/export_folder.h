#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "base/file.h"
#include "base/json.h"

namespace aid::client {

// The folder of an export while it is being written. One thread at a time.
class ExportFolder {
 public:
  // Takes a folder that is missing or empty, or that has an export of the same workspace, and
  // keeps other exports out of it.
  [[nodiscard]] static Result<ExportFolder> begin(const std::filesystem::path& path,
                                                  const json::Object& workspace);

  // Adds a line to the manifest.
  [[nodiscard]] Result<> write(std::string_view kind, const json::Object& members);
  // The manifest gets its name only once it and every file are safely on disk, because the
  // workspace may be erased next.
  [[nodiscard]] Result<> finish(const json::Object& totals);

 private:
  std::filesystem::path path_;
  Descriptor folder_;
  Descriptor manifest_;
};

// Where a version goes, from the top of the folder. Ids keep equal names apart.
[[nodiscard]] Result<std::string> exported_path(const json::Object& version);

}  // namespace aid::client
