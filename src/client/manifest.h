#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>

#include "base/json.h"
#include "base/result.h"

// The manifest of an export: one JSON object on each line, so that its size costs no memory.
namespace aid::client {

inline constexpr std::string_view kManifestName = "manifest.jsonl";
// What it is called until the export is whole.
inline constexpr std::string_view kPartialManifestName = "manifest.jsonl.partial";
inline constexpr std::int64_t kManifestFormat = 1;
// The member that says what a line is about. It also tells this manifest from other programs'.
inline constexpr std::string_view kRecordKind = "aid_export";

struct TermKind {
  std::string_view record;
  std::string_view path;
};
inline constexpr auto kTermKinds =
    std::to_array<TermKind>({{"person", "/v1/people"}, {"tag", "/v1/tags"}, {"type", "/v1/types"}});

// Whether `aid export` has written into the folder, whether or not it finished.
[[nodiscard]] bool is_export(const std::filesystem::path& folder);

class ManifestReader {
 public:
  explicit ManifestReader(const std::filesystem::path& path);

  // Empty at the end. A line that is not a valid record is kInvalid, and the detail names it.
  [[nodiscard]] Result<std::optional<json::Object>> next();

 private:
  std::ifstream lines_;
  std::uint64_t number_ = 0;
};

// A version has a folder to itself. If `path` is missing, this is the one file beside it, since a
// rename in the workspace or a copy through another system changes names.
[[nodiscard]] std::filesystem::path locate_exported(const std::filesystem::path& path);

}  // namespace aid::client
