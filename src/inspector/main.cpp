// The program that a scanner's sandbox runs: it names a file's type and unpacks it.
#include <iconv.h>

#include <clocale>
#include <cstdio>

#include "formats/inspect.h"
#include "formats/registry.h"
#include "sandbox/child/launcher.h"

namespace {

// Once confined, the C library can no longer load these.
void load_character_sets() {
  std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(concurrency-mt-unsafe): one thread.
#ifndef AID_TRIAGE
  for (const char* name : {"UTF-16LE", "UTF-16BE", "CP437", "CP932", "ISO-8859-1", "CP1252"}) {
    std::ignore = iconv_open("UTF-8", name);
  }
#endif
}

}  // namespace

int main() try {
  using namespace aid::formats;
  load_character_sets();
  const TypeDetector detector;
  prepare_formats();
  return aid::sandbox::serve(
      [&](const aid::sandbox::Order& order) { return inspect(detector, order); });
} catch (const std::exception& error) {
  std::ignore = std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
