#include "formats/archives/zip_directory.h"

#include <sys/stat.h>

namespace aid::formats::zip {
namespace {

constexpr std::uint64_t kSeeZip64 = 0xFFFFFFFF;
constexpr std::size_t kLocatorSize = 20;

// From the extra field with this id on.
Bytes from_field(Bytes extras, std::uint64_t id) {
  while (!extras.empty() && number_at(extras, 0, 2) != id) {
    extras = slice(extras, 4 + number_at(extras, 2, 2));
  }
  return extras;
}

// The fields that overflowed stand in an extra field, in this order.
void widen(Bytes extras, std::initializer_list<std::uint64_t*> fields) {
  extras = from_field(extras, 1);
  std::uint64_t offset = 4;
  for (std::uint64_t* field : fields) {
    if (*field == kSeeZip64) {
      *field = number_at(extras, offset, 8);
      offset += 8;
    }
  }
}

// Both kinds of header have these fields, from the flags on.
Entry common_fields(Bytes fields) {
  return {.flags = number_at(fields, 0, 2),
          .method = number_at(fields, 2, 2),
          .checksum = number_at(fields, 8, 4),
          .size = number_at(fields, 16, 4),
          .packed_size = number_at(fields, 12, 4)};
}

}  // namespace

Entry local_entry(Bytes start) {
  Entry entry = common_fields(slice(start, 6));
  entry.start = start;
  entry.name = slice(start, 30, number_at(start, 26, 2));
  entry.extras = slice(start, 30 + entry.name.size(), number_at(start, 28, 2));
  widen(entry.extras, {&entry.size, &entry.packed_size});
  return entry;
}

Bytes extra_field(const Entry& entry, std::uint64_t id) {
  const Bytes rest = from_field(entry.extras, id);
  return slice(rest, 0, 4 + number_at(rest, 2, 2));
}

std::optional<std::vector<Entry>> read_directory(Bytes bytes, std::size_t end) {
  constexpr std::size_t kEndSize = 22;
  if (slice(bytes, end).size() < kEndSize) {
    return std::nullopt;
  }
  std::uint64_t size = number_at(bytes, end + 12, 4);
  std::uint64_t declared_offset = number_at(bytes, end + 16, 4);
  if (end >= kLocatorSize && has_at(bytes, end - kLocatorSize, "PK\6\7")) {
    end = bytes.rfind("PK\6\6", end);
    if (end == Bytes::npos) {
      return std::nullopt;
    }
    size = number_at(bytes, end + 40, 8);
    declared_offset = number_at(bytes, end + 48, 8);
  }
  if (size > end) {
    return std::nullopt;
  }
  // It wraps around for an archive that has lost its prefix, and wraps back when it is added.
  const std::uint64_t shift = end - size - declared_offset;

  std::vector<Entry> entries;
  for (Bytes rest = slice(bytes, end - size, size); !rest.empty();) {
    const std::uint64_t name_size = number_at(rest, 28, 2);
    const std::uint64_t extras_size = number_at(rest, 30, 2);
    std::uint64_t offset = number_at(rest, 42, 4);
    Entry entry = common_fields(slice(rest, 8));
    entry.name = slice(rest, 46, name_size);
    entry.extras = slice(rest, 46 + name_size, extras_size);
    widen(entry.extras, {&entry.size, &entry.packed_size, &offset});
    entry.start = slice(bytes, offset + shift);
    entry.is_link = S_ISLNK(number_at(rest, 40, 2));
    if (!rest.starts_with("PK\1\2") || !entry.start.starts_with(kEntrySignature)) {
      return std::nullopt;
    }
    entries.push_back(entry);
    rest = slice(rest, 46 + name_size + extras_size + number_at(rest, 32, 2));
  }
  return entries;
}

std::vector<Entry> read_last_directory(Bytes bytes) {
  // The end record, and the longest comment.
  constexpr std::size_t kLongestTail = 22 + UINT16_MAX;
  const std::size_t tail = bytes.size() - std::min(bytes.size(), kLongestTail);
  const std::size_t end = slice(bytes, tail).rfind(kEndSignature);
  auto entries = end == Bytes::npos ? std::nullopt : read_directory(bytes, tail + end);
  return entries ? std::move(*entries) : std::vector<Entry>();
}

}  // namespace aid::formats::zip
