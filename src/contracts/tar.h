#pragma once

#include <cstdint>
#include <string>

// Writes the tar archives in which content is sent to a scanner.
namespace aid {

inline constexpr std::uint64_t kTarBlock = 512;

[[nodiscard]] std::string tar_header(std::uint64_t size);
// What follows a member of this size.
[[nodiscard]] std::string tar_padding(std::uint64_t size);
// The same, and then the end of the archive.
[[nodiscard]] std::string tar_trailer(std::uint64_t size);

}  // namespace aid
