#include "http/pages.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/embedded.h"

namespace aid::http {
namespace {

// With trusted types and no policy for them, a browser refuses to turn any string into markup.
constexpr std::string_view kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "media-src 'self'; frame-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

}  // namespace

std::optional<Response> page_file(std::string_view page, std::string_view name) {
  static const std::map<std::string_view, std::string> kTypes{
      {"html", "text/html; charset=utf-8"},
      {"css", "text/css; charset=utf-8"},
      {"js", "text/javascript; charset=utf-8"},
      {"svg", "image/svg+xml"},
      {"json", "application/json"}};
  const auto files = all_web_files();
  for (const std::string_view folder : {page, std::string_view("shared")}) {
    const std::string path = fmt::format("{}/{}", folder, name.empty() ? "index.html" : name);
    const auto file = std::ranges::find(files, path, &EmbeddedFile::path);
    const auto type = kTypes.find(std::string_view(path).substr(path.rfind('.') + 1));
    if (file != files.end() && type != kTypes.end()) {
      return Response{.headers = {{"Content-Type", type->second},
                                  {"Content-Security-Policy", std::string(kPolicy)},
                                  {"Referrer-Policy", "no-referrer"},
                                  {"Cross-Origin-Opener-Policy", "same-origin"}},
                      .body = std::string(file->text)};
    }
  }
  return std::nullopt;
}

}  // namespace aid::http
