#include "base/encoding.h"

#include <openssl/evp.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>

#include "base/text.h"

namespace aid {

std::string to_hex(std::string_view bytes) {
  std::string text(bytes.size() * 2, '\0');
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), text.begin());
  return text;
}

std::optional<std::string> from_hex(std::string_view text) {
  std::string bytes;
  try {
    boost::algorithm::unhex(text.begin(), text.end(), std::back_inserter(bytes));
  } catch (const boost::algorithm::hex_decode_error&) {
    return std::nullopt;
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

}  // namespace aid
