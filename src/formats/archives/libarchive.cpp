#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <memory>

#include "base/text.h"
#include "base/units.h"
#include "formats/archives/archives.h"

namespace aid::formats {
namespace {

// Only the format that the bytes start as, so that libarchive cannot settle for another one.
void enable(archive* reader, Archive kind) {
  const auto filter = [&](int (*support)(archive*)) {
    support(reader);
    archive_read_support_format_empty(reader);
    return archive_read_support_format_raw(reader);
  };
  switch (kind) {
    case Archive::kAr:
      archive_read_support_format_ar(reader);
      break;
    case Archive::kCab:
      archive_read_support_format_cab(reader);
      break;
    case Archive::kCpio:
      archive_read_support_format_cpio(reader);
      break;
    case Archive::kIso:
      archive_read_support_format_iso9660(reader);
      break;
    case Archive::kLha:
      archive_read_support_format_lha(reader);
      break;
    case Archive::kLz4:
      filter(archive_read_support_filter_lz4);
      break;
    case Archive::kRar:
      archive_read_support_format_rar(reader);
      archive_read_support_format_rar5(reader);
      break;
    case Archive::kTar:
      archive_read_support_format_tar(reader);
      break;
    case Archive::kUuencode:
      filter(archive_read_support_filter_uu);
      break;
    case Archive::kWarc:
      archive_read_support_format_warc(reader);
      break;
    case Archive::kXar:
      archive_read_support_format_xar(reader);
      break;
  }
}

// libarchive has no error codes, only these words.
Obstacle obstacle_of(archive* reader) {
  const char* text = archive_error_string(reader);
  const std::string message = to_lower(text == nullptr ? "" : text);
  if (archive_read_has_encrypted_entries(reader) > 0 || message.contains("encrypt")) {
    return Obstacle::kEncrypted;
  }
  if (message.contains("memory") || message.contains("allocate")) {
    return Obstacle::kTooLarge;
  }
  if (message.contains("support") || message.contains("unknown codec") ||
      message.contains("unexpected codec")) {
    return Obstacle::kUnsupported;
  }
  return Obstacle::kDamaged;
}

std::string name_of(archive_entry* entry) {
  const char* name = archive_entry_pathname_utf8(entry);
  name = name == nullptr ? archive_entry_pathname(entry) : name;
  return name == nullptr || *name == '\0' ? "?" : name;
}

// Holes in a sparse member come out as zeros, as they would for a user.
Obstacle copy_member(archive* reader, archive_entry* entry, Container& container) {
  static std::array<char, 64 * kKiB> buffer;
  if (archive_entry_is_encrypted(entry) != 0) {
    return Obstacle::kEncrypted;
  }
  la_ssize_t size = 0;
  const bool is_hollow = archive_entry_size_is_set(entry) != 0 && archive_entry_size(entry) == 0;
  while (!is_hollow && (size = archive_read_data(reader, buffer.data(), buffer.size())) > 0 &&
         container.write(bytes_at(buffer.data(), size))) {
  }
  return size == 0 ? Obstacle::kNone : obstacle_of(reader);
}

// Returns how far the archive reaches, or zero if it did not come to its end.
std::uint64_t read_archive(Archive kind, Bytes bytes, Container& container) {
  const std::unique_ptr<archive, int (*)(archive*)> owned(archive_read_new(), archive_read_free);
  archive* reader = owned.get();
  enable(reader, kind);
  if (archive_read_open_memory(reader, bytes.data(), bytes.size()) != ARCHIVE_OK) {
    container.report(Obstacle::kDamaged);
    return 0;
  }
  const bool is_filter = kind == Archive::kLz4 || kind == Archive::kUuencode;
  // One is the input itself. More than two would hide the layers between from us.
  if (const int layers = archive_filter_count(reader); is_filter && layers != 2) {
    container.report(layers > 2 ? Obstacle::kUnsupported : Obstacle::kDamaged);
    return 0;
  }
  const auto position = [&] {
    return static_cast<std::uint64_t>(archive_filter_bytes(reader, -1));
  };

  archive_entry* entry = nullptr;
  int status = ARCHIVE_OK;
  // A warning about a header concerns its name, which decides nothing here.
  while ((status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK ||
         status == ARCHIVE_WARN) {
    const std::uint64_t start = is_filter ? 0 : position();
    const Obstacle obstacle = copy_member(reader, entry, container);
    const bool is_link =
        archive_entry_filetype(entry) == AE_IFLNK || archive_entry_hardlink(entry) != nullptr;
    const bool is_unsafe = !is_filter && (is_link || is_unsafe_path(name_of(entry)));
    const bool is_named = !is_filter && (archive_entry_filetype(entry) == AE_IFREG ||
                                         !container.written().empty() || is_unsafe);
    container.end_file({.name = is_named ? name_of(entry) : "",
                        .obstacle = obstacle,
                        .is_verified = true,
                        .of_listing = Findings::when(is_unsafe, Finding::kUnsafePath)});
    if (obstacle != Obstacle::kNone || container.is_stopped()) {
      container.note(Opening::kNone);
      return 0;
    }
    container.cover(slice(bytes, start, std::max(start, position()) - start));
  }
  if (status != ARCHIVE_EOF) {
    container.report(obstacle_of(reader));
    return 0;
  }
  return position();
}

}  // namespace

void open_archive(Archive kind, Bytes bytes, Container& container) {
  constexpr std::size_t kTarBlock = 512;
  container.note(Opening::kArchive);
  // `tar -i` goes on with an archive that follows the end of another.
  for (std::uint64_t end = 0;
       (end = read_archive(kind, bytes, container)) > 0 && kind == Archive::kTar;) {
    bytes = slice(bytes, bytes.find_first_not_of('\0', end) / kTarBlock * kTarBlock);
    if (!has_at(bytes, 257, "ustar")) {
      return;
    }
  }
}

}  // namespace aid::formats
