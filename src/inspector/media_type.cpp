#include "inspector/media_type.h"

#include <magic.h>

#include <array>
#include <stdexcept>

#include "base/text.h"
#include "base/units.h"
#include "inspector/zip_directory.h"

namespace aid::inspector {
namespace {

// libmagic looks only at an archive's first entries, and does not tell macros apart.
std::optional<std::string> office_type_of(Bytes bytes) {
  struct Kind {
    Bytes folder;
    Bytes plain;
    Bytes with_macros;
  };
  constexpr auto kKinds = std::to_array<Kind>({
      {"word/", "wordprocessingml.document", "word.document"},
      {"xl/", "spreadsheetml.sheet", "excel.sheet"},
      {"ppt/", "presentationml.presentation", "powerpoint.presentation"},
  });
  constexpr std::size_t kLongestTail = 66 * kKiB;
  const std::size_t tail = bytes.size() - std::min(bytes.size(), kLongestTail);
  const std::size_t end = slice(bytes, tail).rfind(zip::kEndSignature);
  const auto entries = end == Bytes::npos ? std::nullopt : zip::read_directory(bytes, tail + end);
  const auto has = [&](Bytes start, Bytes ending) {
    return entries && std::ranges::any_of(*entries, [&](const zip::Entry& entry) {
             const std::string name = to_lower(entry.name);
             return name.starts_with(start) && name.ends_with(ending);
           });
  };
  for (const Kind& kind : kKinds) {
    if (has("[content_types].xml", "") && has(kind.folder, "")) {
      return has("", "vbaproject.bin")
                 ? std::string("application/vnd.ms-").append(kind.with_macros) + ".macroenabled.12"
                 : std::string("application/vnd.openxmlformats-officedocument.").append(kind.plain);
    }
  }
  return std::nullopt;
}

}  // namespace

TypeDetector::TypeDetector()
    : magic_(magic_open(MAGIC_MIME_TYPE | MAGIC_NO_CHECK_COMPRESS), magic_close) {
  if (!magic_ || magic_load(magic_.get(), nullptr) != 0) {
    throw std::runtime_error("libmagic's database is missing: install the package libmagic-mgc");
  }
}

std::string TypeDetector::type_of(Bytes bytes) const {
  if (auto type = bytes.starts_with(zip::kEntrySignature) ? office_type_of(bytes) : std::nullopt) {
    return std::move(*type);
  }
  // An old Office file keeps its directory anywhere. For the rest, this is what `file` reads.
  const Bytes head = bytes.starts_with("\xd0\xcf") ? bytes : slice(bytes, 0, 7 * kMiB);
  const char* type = magic_buffer(magic_.get(), head.data(), head.size());
  return to_lower(type == nullptr ? "" : type);
}

}  // namespace aid::inspector
