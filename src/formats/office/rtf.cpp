#include <glib.h>

#include "base/text.h"
#include "formats/office/office.h"

namespace aid::formats {

void open_rtf_object(Bytes bytes, Container& container) {
  int depth = 0;
  int skipped_from = 0;
  int high = -1;
  bool in_word = false;
  std::size_t at = 0;
  for (; at < bytes.size() && depth >= 0 && !container.is_stopped(); ++at) {
    const char c = bytes[at];
    depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
    // Readers skip a group that starts so and that they do not know.
    skipped_from = skipped_from > depth ? 0 : skipped_from;
    skipped_from = skipped_from == 0 && has_at(bytes, at, R"({\*)") ? depth : skipped_from;
    in_word = c == '\\' || (in_word && is_alphanumeric(c));
    const int digit = g_ascii_xdigit_value(c);
    if (in_word || digit < 0 || skipped_from > 0) {
      continue;
    }
    if (high >= 0) {
      container.write(little_endian(high * 16 + digit, 1));
    }
    high = high < 0 ? digit : -1;
  }
  const Bytes object = container.end_file();
  // Its version and format, and three strings of which the first is its class.
  if (to_lower(slice(object, 12, 8)) == "package\0"sv) {
    Bytes rest = slice(object, 8);
    for (int string = 0; string < 3; ++string) {
      rest = slice(rest, 4 + number_at(rest, 0, 4));
    }
    open_packaged_file(slice(rest, 4), container);
  }
  // An object in a skipped group is found by itself.
  container.cover(slice(bytes, 0, std::min(at, slice(bytes, 0, at).find(R"({\*)"))));
}

// MS-OXRTFCP: literals and references into a ring of 4 KiB, which starts with common RTF in it.
void open_compressed_rtf(Bytes bytes, Container& container) {
  constexpr Bytes kPreset =
      R"({\rtf1\ansi\mac\deff0\deftab720{\fonttbl;}{\f0\fnil \froman \fswiss \fmodern \fscript )"
      R"(\fdecor MS Sans SerifSymbolArialTimes New RomanCourier{\colortbl\red0\green0\blue0)"
      "\r\n"
      R"(\par \pard\plain\f0\fs20\b\i\u\tab\tx)";
  static_assert(kPreset.size() == 207);
  constexpr std::size_t kRingSize = 4096;
  std::string ring(kPreset);
  ring.resize(kRingSize);
  std::size_t next = kPreset.size();
  const auto put = [&](char byte) {
    ring[next] = byte;
    next = (next + 1) % kRingSize;
    container.write({&byte, 1});
  };

  std::uint64_t flags = 1;
  for (std::size_t at = 16; at < bytes.size() && !container.is_stopped(); ++at) {
    if (flags == 1) {
      flags = 0x100U | number_at(bytes, at, 1);
      continue;
    }
    if ((flags & 1U) == 0) {
      put(bytes[at]);
    } else {
      const std::uint64_t reference = number_at(bytes, at, 1) << 8U | number_at(bytes, at + 1, 1);
      if (reference >> 4U == next) {
        break;
      }
      for (std::uint64_t i = 0; i < (reference & 15U) + 2; ++i) {
        put(ring[((reference >> 4U) + i) % kRingSize]);
      }
      ++at;
    }
    flags >>= 1U;
  }
  container.end_file();
}

}  // namespace aid::formats
