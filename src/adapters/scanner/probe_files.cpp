#include "adapters/scanner/probe_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "contracts/tar.h"
#include "formats/bytes.h"

namespace aid::adapters {
namespace {

using formats::little_endian;

// One stored member. Scanners do not check its checksum.
std::string zip_of(std::string_view member, bool encrypted) {
  const std::string fields = little_endian(20, 2) + little_endian(encrypted ? 1 : 0, 2) +
                             std::string(10, '\0') + little_endian(member.size(), 4) +
                             little_endian(member.size(), 4) + little_endian(1, 4);
  const std::string entry = fmt::format("PK\3\4{}a{}", fields, member);
  const std::string directory =
      fmt::format("PK\1\2{}{}{}a", little_endian(20, 2), fields, std::string(14, '\0'));
  return fmt::format("{}{}PK\5\6{}{}{}{}{}", entry, directory, little_endian(0, 4),
                     little_endian(0x10001, 4), little_endian(directory.size(), 4),
                     little_endian(entry.size(), 4), little_endian(0, 2));
}

}  // namespace

const std::string& eicar() {
  // Stored backwards, or antivirus products would flag this file and the program itself.
  constexpr std::string_view kReversed =
      R"(*H+H$!ELIF-TSET-SURIVITNA-DRADNATS-RACIE$}7)CC7)^P(45XZP\4[PA@%P!O5X)";
  static const std::string kSignature(kReversed.rbegin(), kReversed.rend());
  return kSignature;
}

std::string encrypted_zip() {
  return zip_of("This stands for an encrypted member.", true);
}

std::string eicar_behind_encryption() {
  std::string first = encrypted_zip();
  first.resize(kTarBlock);
  return tar_header(kTarBlock) + first + tar_header(eicar().size()) + eicar() +
         tar_trailer(eicar().size());
}

std::string bottomless_zip() {
  constexpr int kDepth = 110;
  std::string zip = "This lies at the bottom.";
  for (int level = 0; level < kDepth; ++level) {
    zip = zip_of(zip, false);
  }
  return zip;
}

ProbeStream eicar_at_the_end(std::uint64_t size, std::size_t members) {
  std::string tail;
  for (std::size_t member = 2; member < members; ++member) {
    const std::string text = fmt::format("Member {} of a probe.\n", member);
    tail += tar_header(text.size()) + text + tar_padding(text.size());
  }
  tail += tar_header(eicar().size()) + eicar() + tar_trailer(eicar().size());
  const std::uint64_t overhead = kTarBlock + tail.size();
  const std::uint64_t zeros = (std::max(size, overhead) - overhead) / kTarBlock * kTarBlock;
  return ProbeStream(tar_header(zeros), zeros, tail);
}

Result<std::size_t> ProbeStream::read(std::span<char> buffer) {
  const std::uint64_t tail_offset = head_.size() + zeros_;
  std::size_t size = 0;
  if (offset_ < head_.size()) {
    size = head_.copy(buffer.data(), buffer.size(), offset_);
  } else if (offset_ < tail_offset) {
    size = std::min(buffer.size(), tail_offset - offset_);
    std::ranges::fill(buffer.first(size), '\0');
  } else {
    size = tail_.copy(buffer.data(), buffer.size(), offset_ - tail_offset);
  }
  offset_ += size;
  return size;
}

}  // namespace aid::adapters
