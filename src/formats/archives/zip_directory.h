#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/bytes.h"

// The headers of a ZIP archive. Nothing that they declare is believed without a check.
namespace aid::formats::zip {

inline constexpr Bytes kEntrySignature = "PK\3\4";
inline constexpr Bytes kEndSignature = "PK\5\6";
inline constexpr std::uint64_t kUnicodePathField = 0x7075;
inline constexpr std::uint64_t kAesField = 0x9901;

struct Entry {
  Bytes name;
  std::uint64_t flags = 0;
  std::uint64_t method = 0;
  std::uint64_t checksum = 0;
  std::uint64_t size = 0;
  std::uint64_t packed_size = 0;
  // From its local header to the end of the part.
  Bytes start;
  // Of the header that describes it.
  Bytes extras;
  // Only the directory says so.
  bool is_link = false;

  [[nodiscard]] bool is_encrypted() const { return (flags & 0x41U) != 0; }
  [[nodiscard]] std::uint64_t header_size() const {
    return 30 + number_at(start, 26, 2) + number_at(start, 28, 2);
  }
  [[nodiscard]] Bytes data() const { return slice(start, header_size()); }
};

// The entry as its own header describes it.
[[nodiscard]] Entry local_entry(Bytes start);

// One of the extra fields of an entry, with its id and size. Empty if there is none.
[[nodiscard]] Bytes extra_field(const Entry& entry, std::uint64_t id);

// The entries that the end record at `end` lists. Empty unless the directory is whole and each
// of them is where it says. Bytes in front of the archive do no harm.
[[nodiscard]] std::optional<std::vector<Entry>> read_directory(Bytes bytes, std::size_t end);
// The entries of the last directory, which is the one that programs open.
[[nodiscard]] std::vector<Entry> read_last_directory(Bytes bytes);

}  // namespace aid::formats::zip
