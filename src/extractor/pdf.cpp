#include "extractor/pdf.h"

#include <leptonica/allheaders.h>
#include <poppler-document.h>
#include <poppler-image.h>
#include <poppler-page-renderer.h>
#include <poppler-page.h>

#include <algorithm>
#include <climits>
#include <cmath>

namespace aid::extractor {
namespace {

constexpr int kMostPages = 2000;
// A scan may carry a stamp or a footer as text.
constexpr std::ptrdiff_t kLettersOfAWrittenPage = 200;
constexpr double kPointsPerInch = 72;
constexpr double kReadingResolution = 300;
// Scanners often give a page the size of its pixels.
constexpr double kLongestSideRead = 4200;
constexpr double kSideForThumbnail = 960;
// Fewer dark pixels are specks, or the edges of the text that was taken out.
constexpr int kLeastInk = 400;

using Document = std::unique_ptr<poppler::document>;
using Page = std::unique_ptr<poppler::page>;

Document open_document(std::string_view file) {
  return Document(
      poppler::document::load_from_raw_data(file.data(), static_cast<int>(file.size())));
}

double resolution_for(const Page& page, double longest_side) {
  const poppler::rectf box = page->page_rect();
  return longest_side * kPointsPerInch / std::max({box.width(), box.height(), 1.0});
}

Picture render(const Page& page, double resolution) {
  poppler::page_renderer renderer;
  renderer.set_render_hints(poppler::page_renderer::antialiasing |
                            poppler::page_renderer::text_antialiasing);
  renderer.set_image_format(poppler::image::format_rgb24);
  const poppler::image image = renderer.render_page(page.get(), resolution, resolution);
  Picture picture(image.is_valid() ? pixCreate(image.width(), image.height(), 32) : nullptr);
  for (std::ptrdiff_t y = 0; picture && y < image.height(); ++y) {
    const auto* from =
        reinterpret_cast<const unsigned char*>(image.const_data() + y * image.bytes_per_row());
    l_uint32* to = pixGetData(picture.get()) + y * pixGetWpl(picture.get());
    for (int x = 0; x < image.width(); ++x, from += 3) {
      composeRGBPixel(from[0], from[1], from[2], to + x);
    }
  }
  return picture;
}

// What the page shows beside its text layer. Null if that is nothing.
Picture picture_without_text(const Page& page) {
  const double resolution = std::min(kReadingResolution, resolution_for(page, kLongestSideRead));
  const auto pixels = [&](double points) {
    return static_cast<int>(std::clamp(points * resolution / kPointsPerInch, -1e6, 1e6));
  };
  Picture picture(pixConvertTo8(render(page, resolution).get(), 0));
  for (const poppler::text_box& word : page->text_list()) {
    const poppler::rectf box = word.bbox();
    pixRasterop(picture.get(), pixels(box.x() - 1), pixels(box.y() - 1), pixels(box.width() + 2),
                pixels(box.height() + 2), PIX_SET, nullptr, 0, 0);
  }
  int ink = 0;
  pixCountPixels(Picture(pixThresholdToBinary(picture.get(), 200)).get(), &ink, nullptr);
  return ink >= kLeastInk ? std::move(picture) : nullptr;
}

// As it is laid out, so that a label and its value stay on one line. Runs of spaces shrink to two.
std::string text_layer_of(const Page& page) {
  std::string text;
  for (const char c : page->text({}, poppler::page::physical_layout).to_utf8()) {
    if (c != '\f' &&
        (c != ' ' || !(text.empty() || text.ends_with("  ") || text.ends_with('\n')))) {
      text += c;
    }
  }
  return text;
}

}  // namespace

void prepare_pdf() {
  constexpr std::string_view kSample =
      "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
      "2 0 obj<</Type/Pages/Count 1/Kids[3 0 R]>>endobj\n"
      "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R"
      "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
      "4 0 obj<</Length 20>>stream\nBT /F 9 Tf (a) Tj ET\nendstream endobj\n"
      "trailer<</Root 1 0 R/Size 5>>\n";
  poppler::set_debug_error_function([](const std::string& /*message*/, void* /*unused*/) {},
                                    nullptr);
  // Poppler keeps its configuration for as long as one document is open.
  static const Document kKept = open_document(kSample);
  if (const Page page(kKept ? kKept->create_page(0) : nullptr); page) {
    std::ignore = render(page, kPointsPerInch);
  }
}

void extract_pdf(std::string_view file, Ocr& ocr, Extraction& extraction) {
  const Document document = file.size() <= INT_MAX ? open_document(file) : nullptr;
  if (!document || document->is_locked() || document->pages() <= 0) {
    extraction.summary.obstacle = file.size() <= INT_MAX ? Obstacle::kDamaged : Obstacle::kTooLarge;
    return;
  }
  extraction.summary.pages = document->pages();
  for (int number = 0; number < document->pages() && extraction.admits_a_page(); ++number) {
    const Page page(number < kMostPages ? document->create_page(number) : nullptr);
    if (!page) {
      extraction.summary.is_truncated = 1;
      break;
    }
    if (number == 0) {
      extraction.preview = thumbnail_of(render(page, resolution_for(page, kSideForThumbnail)));
    }
    const std::string layer = text_layer_of(page);
    extraction.add(number == 0 ? layer : '\f' + layer);
    if (std::ranges::count_if(layer, [](unsigned char c) { return c > ' '; }) <
        kLettersOfAWrittenPage) {
      if (const Picture rest = picture_without_text(page); rest) {
        ocr.read(rest, extraction);
      }
    }
  }
}

}  // namespace aid::extractor
