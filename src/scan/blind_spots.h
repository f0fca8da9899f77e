#pragma once

#include <cstdint>
#include <string_view>

// ClamAV chooses from a file's start how to read it, and answers OK for what it then leaves out.
namespace aid::scan {

// It looks no further for a file's type. Behind this much filler it searches every byte as it is.
inline constexpr std::uint64_t kHeadSize = 2048;

// These three take a file's head.
[[nodiscard]] bool is_html(std::string_view head);
[[nodiscard]] bool is_text(std::string_view head);
// Whether it would not search the bytes as they are. It ignores some types outright, and searches
// HTML only in a normalised form.
[[nodiscard]] bool skips_raw_bytes(std::string_view head);

}  // namespace aid::scan
