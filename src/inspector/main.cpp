// The program that the scan worker's sandbox runs: it names a file's type and unpacks it.
#include <iconv.h>

#include <clocale>
#include <cstdio>
#include <cstring>
#include <span>

#include "inspector/formats.h"
#include "inspector/media_type.h"
#include "inspector/openers.h"
#include "sandbox/child/launcher.h"

namespace aid::inspector {
namespace {

// Once confined, the C library can no longer load these.
void load_character_sets() {
  std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(concurrency-mt-unsafe): one thread.
  for (const char* name : {"UTF-16LE", "UTF-16BE", "CP437", "CP932", "ISO-8859-1"}) {
    std::ignore = iconv_open("UTF-8", name);
  }
}

template <typename T>
void append_raw(std::string& answer, std::span<const T> values) {
  answer.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

std::string inspect(const TypeDetector& detector, const sandbox::Order& order) {
  Request request;
  order.request.copy(reinterpret_cast<char*>(&request), sizeof request);
  Yield yield(request, order.descriptors[sandbox::kInput], order.descriptors[sandbox::kScratch]);
  const std::string type = detector.type_of(yield.input());
  while (const auto item = request.unpack ? yield.next() : std::nullopt) {
    look_into(*item, yield);
  }

  Summary summary = yield.summary();
  type.copy(summary.media_type.data(), summary.media_type.size() - 1);
  std::string answer;
  append_raw<Summary>(answer, {&summary, 1});
  append_raw<Part>(answer, yield.parts());
  return answer;
}

}  // namespace
}  // namespace aid::inspector

int main() try {
  using namespace aid::inspector;
  const TypeDetector detector;
  load_character_sets();
  prepare_compound_files();
  prepare_mail();
  return aid::sandbox::serve(
      [&](const aid::sandbox::Order& order) { return inspect(detector, order); });
} catch (const std::exception& error) {
  std::ignore = std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
