#include "client/manifest.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/encoding.h"
#include "base/file.h"
#include "base/ids.h"
#include "base/text.h"
#include "base/units.h"

namespace aid::client {
namespace {

// Each of these returns what is wrong, or nothing.

std::string flaw_in_version(const json::Value& value) {
  if (!value.is_object()) {
    return "each of \"versions\" must be an object";
  }
  const json::Object& version = value.get_object();
  const std::filesystem::path file(json::string_at(version, "file"));
  if (file.empty() || file.is_absolute() || file.native().contains('\0') ||
      std::ranges::count(file, "..") > 0) {
    return "a version's \"file\" must be a path inside the folder";
  }
  if (from_hex(json::string_at(version, "sha256")).value_or("").size() != 32) {
    return "a version's \"sha256\" must be 64 hexadecimal digits";
  }
  if (!json::integer_at(version, "version_number")) {
    return "a version's \"version_number\" must be a whole number";
  }
  return json::string_at(version, "name").empty() ? "a version needs a \"name\"" : "";
}

std::string flaw_in_document(const json::Object& document) {
  using enum boost::json::kind;
  if (!DocumentId::parse(json::string_at(document, "document_id"))) {
    return "\"document_id\" must be a UUID";
  }
  for (const auto& [name, kind] :
       {std::pair("reference", string), std::pair("type", string), std::pair("assignee", string),
        std::pair("tags", array), std::pair("fields", object), std::pair("legal_hold", bool_),
        std::pair("versions", array)}) {
    const json::Value* member = document.if_contains(name);
    if (member == nullptr) {
      return fmt::format("\"{}\" is missing", name);
    }
    if (member->kind() != kind && (kind != string || !member->is_null())) {
      return fmt::format("\"{}\" must be a JSON {}", name, std::string_view(to_string(kind)));
    }
  }
  std::optional<std::int64_t> last;
  for (const json::Value& version : json::array_at(document, "versions")) {
    if (std::string flaw = flaw_in_version(version); !flaw.empty()) {
      return flaw;
    }
    if (const auto number = json::integer_at(version.get_object(), "version_number");
        std::exchange(last, number) >= number) {
      return R"("versions" must be in the order of their "version_number")";
    }
  }
  return "";
}

std::string flaw_in_record(const json::Object& record) {
  const std::string_view kind = json::string_at(record, kRecordKind);
  if (kind == "document") {
    return flaw_in_document(record);
  }
  if (kind == "workspace") {
    return json::integer_at(record, "format") == kManifestFormat
               ? ""
               : fmt::format("this program reads only \"format\": {}", kManifestFormat);
  }
  if (std::ranges::count(kTermKinds, kind, &TermKind::record) > 0) {
    return json::string_at(record, "name").empty() ? "\"name\" is missing" : "";
  }
  return kind == "end" ? "" : fmt::format("\"{}\" names no kind of record", kRecordKind);
}

// It overlooks zero bytes, so that a manifest saved as UTF-16 is refused, and not taken for an
// ordinary file.
bool has_our_mark(const std::filesystem::path& path) {
  if (std::error_code ignored; !is_regular_file(path, ignored)) {
    return false;
  }
  std::ifstream file(path);
  std::string start(64 * kKiB, '\0');
  file.read(start.data(), std::ssize(start));
  std::erase(start, '\0');
  return start.contains(fmt::format("\"{}\"", kRecordKind));
}

}  // namespace

bool is_export(const std::filesystem::path& folder) {
  std::error_code ignored;
  // As a shell leaves it when a command writes to the file that it reads.
  const bool is_emptied =
      file_size(folder / kManifestName, ignored) == 0 && is_directory(folder / "files", ignored);
  return is_emptied || has_our_mark(folder / kManifestName) ||
         has_our_mark(folder / kPartialManifestName);
}

ManifestReader::ManifestReader(const std::filesystem::path& path) : lines_(path) {}

Result<std::optional<json::Object>> ManifestReader::next() {
  for (std::string line; std::getline(lines_, line);) {
    ++number_;
    const std::string_view text = trim(without_byte_order_mark(line));
    if (text.empty()) {
      continue;
    }
    auto record = json::parse_object(text);
    const std::string flaw =
        record ? flaw_in_record(*record) : "it must hold one whole JSON object, in UTF-8";
    if (!flaw.empty()) {
      return fail(Fault::kInvalid, "invalid_manifest",
                  fmt::format("{}, line {}: {}", kManifestName, number_, flaw));
    }
    return record;
  }
  if (!lines_.eof()) {
    return fail_system("read the manifest");
  }
  return std::nullopt;
}

std::filesystem::path locate_exported(const std::filesystem::path& path) {
  std::error_code error;
  if (exists(symlink_status(path, error))) {
    return path;
  }
  std::vector<std::filesystem::path> beside;
  for (std::filesystem::directory_iterator entry(path.parent_path(), error), end;
       entry != end && beside.size() < 2; entry.increment(error)) {
    // No exported name starts with a dot, but what a file manager leaves behind does.
    if (!entry->path().filename().native().starts_with('.')) {
      beside.push_back(entry->path());
    }
  }
  return beside.size() == 1 ? beside.front() : path;
}

}  // namespace aid::client
