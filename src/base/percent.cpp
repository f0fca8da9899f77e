#include "base/percent.h"

#include <curl/curl.h>

#include <memory>

#include "base/log.h"
#include "base/text.h"

namespace aid {
namespace {

using CurlText = std::unique_ptr<char, void (*)(void*)>;

// curl takes a length of 0 to mean a text that ends in NUL.
const char* start_of(std::string_view text) {
  return text.empty() ? "" : text.data();
}

}  // namespace

std::string percent_encode(std::string_view bytes) {
  const CurlText text(curl_easy_escape(nullptr, start_of(bytes), static_cast<int>(bytes.size())),
                      curl_free);
  ensure(text != nullptr, "there is memory for an escaped text");
  return text.get();
}

std::string percent_encode_path(std::string_view path) {
  return replace_all(percent_encode(path), "%2F", "/");
}

std::string percent_decode(std::string_view text) {
  int size = 0;
  const CurlText bytes(
      curl_easy_unescape(nullptr, start_of(text), static_cast<int>(text.size()), &size), curl_free);
  ensure(bytes != nullptr, "there is memory for an unescaped text");
  return {bytes.get(), static_cast<std::size_t>(size)};
}

std::string form_decode(std::string_view text) {
  return percent_decode(replace_all(std::string(text), "+", " "));
}

}  // namespace aid
