// The inspector without its four large libraries, which make up most of the cost of a new process.
// It settles a file that holds nothing to unpack, and stops at any other.
#include <clocale>
#include <cstdio>

#include "inspector/inspect.h"
#include "inspector/openers.h"
#include "sandbox/child/launcher.h"

namespace aid::inspector {

// The linker takes these in place of the real ones.
void open_archive(Archive /*kind*/, Bytes /*bytes*/, Yield& yield) {
  yield.stop();
}

void open_compound_file(Bytes /*bytes*/, Yield& yield) {
  yield.stop();
}

void open_mail(Bytes /*bytes*/, Yield& yield) {
  yield.stop();
}

void open_pdf(Bytes /*bytes*/, Yield& yield) {
  yield.stop();
}

void open_stray_pdf_stream(Bytes /*bytes*/, Yield& yield) {
  yield.stop();
}

}  // namespace aid::inspector

int main() try {
  using namespace aid::inspector;
  std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(concurrency-mt-unsafe): one thread.
  const TypeDetector detector;
  return aid::sandbox::serve(
      [&](const aid::sandbox::Order& order) { return inspect(detector, order); });
} catch (const std::exception& error) {
  std::ignore = std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
