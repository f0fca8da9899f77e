#include "formats/media_type.h"

#include <fcntl.h>
#include <magic.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/archives/zip_directory.h"
#include "formats/mail/mail.h"
#include "formats/pdf/pdf.h"
#include "formats/unpack.h"

namespace aid::formats {
namespace {

constexpr Bytes kPdfType = "application/pdf";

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
  const std::vector<zip::Entry> entries = zip::read_last_directory(bytes);
  const auto has = [&](Bytes start, Bytes ending) {
    return std::ranges::any_of(entries, [&](const zip::Entry& entry) {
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

// Each detection walks the whole database. A child would have to map a file's pages anew, and then
// unmap them, which takes longer than the walk. Four huge pages it inherits for nothing.
bool load_into_huge_pages(magic_t magic) {
  constexpr std::size_t kHugePage = 2 * kMiB;
  const char* listed = magic_getpath(nullptr, 0);
  const auto paths = split(listed == nullptr ? "" : listed, ':');
  const std::string path = paths.empty() ? "" : std::string(paths.back()) + ".mgc";
  const Descriptor file(open(path.c_str(), O_RDONLY));
  const off_t length = file ? lseek(file.get(), 0, SEEK_END) : 0;
  if (length <= 0) {
    return false;
  }
  auto size = static_cast<std::size_t>(length);
  const std::size_t rounded = (size + kHugePage - 1) / kHugePage * kHugePage;
  std::size_t room = rounded + kHugePage;
  void* start = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    return false;
  }
  std::align(kHugePage, rounded, start, room);
  madvise(start, rounded, MADV_HUGEPAGE);
  return pread(file.get(), start, size, 0) == length &&
         magic_load_buffers(magic, &start, &size, 1) == 0;
}

}  // namespace

TypeDetector::TypeDetector()
    : magic_(magic_open(MAGIC_MIME_TYPE | MAGIC_NO_CHECK_COMPRESS), magic_close) {
  if (!magic_ || (!load_into_huge_pages(magic_.get()) && magic_load(magic_.get(), nullptr) != 0)) {
    throw std::runtime_error("libmagic's database is missing: install the package libmagic-mgc");
  }
  // It compiles its regular expressions when it first sees text. Children inherit them.
  std::ignore = type_of("Any line of text will do.\n");
}

std::string TypeDetector::type_of(Bytes bytes) const {
  if (auto type = bytes.starts_with(zip::kEntrySignature) ? office_type_of(bytes) : std::nullopt) {
    return std::move(*type);
  }
  if (const auto type = mail_type_of(bytes)) {
    return std::string(*type);
  }
  // An old Office file keeps its directory anywhere. For the rest, this is what `file` reads.
  std::string type =
      magic_type_of(bytes.starts_with("\xd0\xcf") ? bytes : slice(bytes, 0, 7 * kMiB));
  const std::size_t header = slice(bytes, 0, kLatestPdfHeader + kPdfHeader.size()).find(kPdfHeader);
  if (header == 0 || header == Bytes::npos) {
    return type;
  }
  // What another program would run or unpack is not made a PDF by holding one.
  const bool is_another_kind =
      bytes.starts_with("#!") || (looks_like_file(bytes) && !is_mime(bytes));
  if (!is_another_kind && is_pdf_behind_other_bytes(bytes)) {
    return std::string(kPdfType);
  }
  // libmagic takes whatever mentions the header early on for a PDF.
  return type == kPdfType ? magic_type_of(slice(bytes, 0, header)) : type;
}

std::string TypeDetector::magic_type_of(Bytes bytes) const {
  const char* type = magic_buffer(magic_.get(), bytes.data(), bytes.size());
  return to_lower(type == nullptr ? "" : type);
}

}  // namespace aid::formats
