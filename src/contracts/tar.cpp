#include "contracts/tar.h"

#include <fmt/core.h>

#include <numeric>

namespace aid {

std::string tar_header(std::uint64_t size) {
  std::string header(kTarBlock, '\0');
  const auto put = [&](std::size_t offset, std::string_view field) {
    header.replace(offset, field.size(), field);
  };
  put(0, "content");
  put(100, "0000644");
  put(108, "0000000");
  put(116, "0000000");
  put(124, fmt::format("{:011o}", size));
  put(136, "00000000000");
  put(148, "        0");
  put(257, "ustar");
  put(263, "00");
  put(148, fmt::format("{:06o}", std::accumulate(header.begin(), header.end(), 0)) + '\0');
  return header;
}

std::string tar_padding(std::uint64_t size) {
  std::string padding((kTarBlock - size % kTarBlock) % kTarBlock, '\0');
  return padding;
}

std::string tar_trailer(std::uint64_t size) {
  return tar_padding(size).append(2 * kTarBlock, '\0');
}

}  // namespace aid
