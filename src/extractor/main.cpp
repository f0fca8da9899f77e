// The program that the text worker's sandbox runs: it gets a file's text and a preview.
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdio>

#include "extractor/answer.h"
#include "extractor/office.h"
#include "extractor/pdf.h"
#include "extractor/plain_text.h"
#include "sandbox/child/launcher.h"
#include "sandbox/child/mapping.h"

namespace aid::extractor {
namespace {

// A few stray control characters make libmagic give up on a text.
bool looks_like_text(std::string_view file) {
  const std::string_view head = file.substr(0, 65536);
  const auto controls = std::ranges::count_if(head, [](unsigned char c) {
    return c < ' ' && !std::string_view("\t\n\f\r\x1b").contains(static_cast<char>(c));
  });
  return controls * 16 < std::ssize(head) &&
         std::ranges::count(head, ' ') + std::ranges::count(head, '\n') >= std::ssize(head) / 32;
}

void extract(std::string_view file, const Request& request, Extraction& extraction) {
  const std::string_view type = request.media_type.data();
  Ocr ocr(request.languages.data());
  if (type == "application/pdf") {
    extract_pdf(file, ocr, extraction);
  } else if (is_any_of(type, {"image/png", "image/jpeg", "image/tiff", "image/gif", "image/bmp",
                              "image/x-ms-bmp", "image/webp", "image/jp2"})) {
    extract_image(file, ocr, extraction);
  } else if (file.starts_with("PK\x03\x04")) {
    extract_office(file, extraction);
  } else {
    const bool is_text =
        (type.starts_with("text/") && type != "text/rtf") ||
        is_any_of(type, {"application/json", "application/x-ndjson", "application/csv",
                         "application/javascript", "application/x-subrip", "message/rfc822",
                         "application/mbox"});
    extract_plain_text(
        file, is_text || (type == "application/octet-stream" && looks_like_text(file)), extraction);
  }
}

std::string answer(const sandbox::Order& order) {
  Request request;
  order.request.copy(reinterpret_cast<char*>(&request), sizeof request);
  Extraction extraction;
  if (const auto file = sandbox::map_whole(order.descriptors[sandbox::kInput]); !file.empty()) {
    extract(file, request, extraction);
  }
  return write_answer(extraction);
}

}  // namespace
}  // namespace aid::extractor

int main() try {
  using namespace aid::extractor;
  // Somebody waits for a verdict, and nobody for OCR.
  std::ignore = nice(10);
  std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(concurrency-mt-unsafe): one thread.
  prepare_ocr();
  prepare_pdf();
  prepare_plain_text();
  return aid::sandbox::serve(answer, {"/usr/share/fonts", "/usr/share/poppler"});
} catch (const std::exception& error) {
  std::ignore = std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
