#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <memory>

#include "base/text.h"
#include "base/units.h"
#include "inspector/openers.h"

namespace aid::inspector {
namespace {

// Only the format that the bytes start as, so that libarchive cannot settle for another one.
void enable(archive* reader, Archive kind) {
  const auto filter = [&](int (*support)(archive*)) {
    support(reader);
    archive_read_support_format_empty(reader);
    return archive_read_support_format_raw(reader);
  };
  switch (kind) {
    case Archive::k7z:
      archive_read_support_format_7zip(reader);
      break;
    case Archive::kAr:
      archive_read_support_format_ar(reader);
      break;
    case Archive::kCab:
      archive_read_support_format_cab(reader);
      break;
    case Archive::kCompress:
      filter(archive_read_support_filter_compress);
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
    case Archive::kZipEntry:
      archive_read_support_format_zip_streamable(reader);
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

// Holes in a sparse member come out as zeros, as they would for a user.
bool copy_member(archive* reader, Yield& yield) {
  static std::array<char, 64 * kKiB> buffer;
  la_ssize_t size = 0;
  while ((size = archive_read_data(reader, buffer.data(), buffer.size())) > 0 &&
         yield.append({buffer.data(), static_cast<std::size_t>(size)})) {
  }
  yield.keep_file(size == 0);
  return size == 0;
}

// Returns how far the archive reaches, or zero if it did not come to its end.
std::uint64_t read_archive(Archive kind, Bytes bytes, Yield& yield) {
  const std::unique_ptr<archive, int (*)(archive*)> owned(archive_read_new(), archive_read_free);
  archive* reader = owned.get();
  enable(reader, kind);
  if (archive_read_open_memory(reader, bytes.data(), bytes.size()) != ARCHIVE_OK) {
    yield.report(Obstacle::kDamaged);
    return 0;
  }
  const bool is_filter =
      kind == Archive::kCompress || kind == Archive::kLz4 || kind == Archive::kUuencode;
  // One is the input itself. More than two would hide the layers between from us.
  if (const int layers = archive_filter_count(reader); is_filter && layers != 2) {
    yield.report(layers > 2 ? Obstacle::kUnsupported : Obstacle::kDamaged);
    return 0;
  }
  const auto position = [&] {
    return static_cast<std::uint64_t>(archive_filter_bytes(reader, -1));
  };

  archive_entry* entry = nullptr;
  int status = ARCHIVE_OK;
  // A warning about a header concerns its name, which is of no interest here.
  while ((status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK ||
         status == ARCHIVE_WARN) {
    // Unlike their signatures, a whole header of these is no accident.
    if (kind == Archive::kAr || (kind == Archive::kCpio && bytes.starts_with('0'))) {
      yield.set_guessed(false);
    }
    const std::uint64_t start = is_filter ? 0 : position();
    if (archive_entry_is_encrypted(entry) != 0) {
      yield.report(Obstacle::kEncrypted);
      return 0;
    }
    const bool is_hollow = archive_entry_size_is_set(entry) != 0 && archive_entry_size(entry) == 0;
    if (!is_hollow && !copy_member(reader, yield)) {
      yield.report(obstacle_of(reader));
      return 0;
    }
    yield.cover(slice(bytes, start, std::max(start, position()) - start));
    if (kind == Archive::kZipEntry || yield.stopped()) {
      return 0;
    }
  }
  if (status != ARCHIVE_EOF) {
    yield.report(obstacle_of(reader));
    return 0;
  }
  return position();
}

}  // namespace

void open_archive(Archive kind, Bytes bytes, Yield& yield) {
  constexpr std::size_t kTarBlock = 512;
  // `tar -i` goes on with an archive that follows the end of another.
  for (std::uint64_t end = 0;
       (end = read_archive(kind, bytes, yield)) > 0 && kind == Archive::kTar;) {
    bytes = slice(bytes, bytes.find_first_not_of('\0', end) / kTarBlock * kTarBlock);
    if (!has_at(bytes, 257, "ustar")) {
      return;
    }
  }
}

}  // namespace aid::inspector
