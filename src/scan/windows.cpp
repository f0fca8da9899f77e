#include "scan/windows.h"

#include <algorithm>

#include "base/text.h"
#include "scan/blind_spots.h"

namespace aid::scan {
namespace {

constexpr std::uint64_t kTextWindow = kMiB;
constexpr std::uint64_t kTextOverlap = 64 * kKiB;

bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

void append_normalised(std::string_view bytes, bool is_html, std::string& text) {
  for (const char c : bytes) {
    const auto code = static_cast<unsigned char>(c);
    if (!is_space(c)) {
      text.append(code > ' ' && (is_html || code < 0x7F) ? 1 : 0, c);
    } else if (text.empty() || !is_space(text.back())) {
      text += c;
    } else if (c == '\n') {
      // It ends a comment in a script.
      text.back() = c;
    }
  }
}

// What goes in front of the text that follows `passed`, for it to be read as it would have been.
std::string prefix_after(std::string_view passed, bool is_html) {
  if (!is_html) {
    return std::string(kHeadSize, '.') + '\n';
  }
  const std::string lower = to_lower(passed);
  const std::size_t script = lower.rfind("<script");
  const bool is_in_script =
      script != std::string::npos && lower.find("</script", script) == std::string::npos;
  return is_in_script ? "<html><body><script>" : "<html><body>";
}

}  // namespace

Result<> for_each_raw_window(Extent extent, const std::string& prefix, std::uint64_t largest,
                             const OnWindow& on_window) {
  const std::uint64_t size = std::max(largest, prefix.size() + 1) - prefix.size();
  const std::uint64_t overlap = std::min(kMiB, size / 4);
  for (std::uint64_t start = 0;; start += size - overlap) {
    JoinedStream window;
    window.add(prefix);
    window.add(extent.slice(start, size));
    AID_LET(goes_on, on_window(window));
    if (!goes_on || start + size >= extent.size) {
      return {};
    }
  }
}

Result<> for_each_text_window(Extent extent, bool is_html, const OnWindow& on_window) {
  std::string prefix;
  std::string text;
  while (extent.size > 0) {
    AID_LET(bytes, extent.slice(0, kTextOverlap).read());
    extent = extent.slice(bytes.size());
    append_normalised(bytes, is_html, text);
    if (text.size() < kTextWindow && (extent.size > 0 || text.empty())) {
      continue;
    }
    JoinedStream window;
    window.add(prefix + text);
    AID_LET(goes_on, on_window(window));
    if (!goes_on) {
      break;
    }
    const std::size_t passed = text.size() - std::min(text.size(), kTextOverlap);
    prefix = prefix_after(prefix.append(text, 0, passed), is_html);
    text.erase(0, passed);
  }
  return {};
}

}  // namespace aid::scan
