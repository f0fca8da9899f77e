#include "base/encoding.h"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace aid {
namespace {

std::optional<char> hex_byte(std::string_view pair) {
  unsigned char byte = 0;
  const auto [end, error] = std::from_chars(pair.begin(), pair.end(), byte, 16);
  if (pair.size() != 2 || error != std::errc() || end != pair.end()) {
    return std::nullopt;
  }
  return static_cast<char>(byte);
}

}  // namespace

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  text.reserve((bytes.size() * 2) + 4);
  for (const char byte : bytes) {
    text += kDigits[static_cast<unsigned char>(byte) / 16];
    text += kDigits[static_cast<unsigned char>(byte) % 16];
  }
  return text;
}

std::optional<std::string> from_hex(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); at += 2) {
    const auto byte = hex_byte(text.substr(at, 2));
    if (!byte) {
      return std::nullopt;
    }
    bytes += *byte;
  }
  return bytes;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  std::string padded(text.substr(0, text.find_last_not_of('=') + 1));
  const std::size_t digits = padded.size();
  if (digits % 4 == 1 || !std::ranges::all_of(padded, [](char c) {
        return is_alphanumeric(c) || c == '+' || c == '/';
      })) {
    return std::nullopt;
  }
  padded.resize((digits + 3) / 4 * 4, '=');
  std::string bytes(padded.size() / 4 * 3, '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(padded.data()),
                      static_cast<int>(padded.size())) < 0) {
    return std::nullopt;
  }
  bytes.resize(digits * 3 / 4);
  return bytes;
}

std::string percent_encode(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    if (is_alphanumeric(c) || std::string_view("-._~").contains(c)) {
      text += c;
    } else {
      text += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return text;
}

std::string percent_encode_path(std::string_view path) {
  return replace_all(percent_encode(path), "%2F", "/");
}

std::string percent_decode(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    const auto escaped = text.front() == '%' ? hex_byte(text.substr(1, 2)) : std::nullopt;
    bytes += escaped.value_or(text.front());
    text.remove_prefix(escaped ? 3 : 1);
  }
  return bytes;
}

}  // namespace aid
