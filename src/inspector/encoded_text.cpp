#include <glib.h>

#include <array>
#include <string>

#include "base/text.h"
#include "base/units.h"
#include "inspector/openers.h"

// Files that travel inside text: data URIs, notebooks, XML, mail that no parser accepts, RTF.
namespace aid::inspector {
namespace {

constexpr std::size_t kShortestRun = 40;
constexpr std::size_t kPieceSize = 48 * kKiB;

bool is_base64(char c) {
  return is_alphanumeric(c) || c == '+' || c == '/';
}

// JSON may escape the slash.
std::size_t line_size(Bytes text) {
  std::size_t size = 0;
  while (size < text.size() && (is_base64(text[size]) || has_at(text, size, "\\/"))) {
    ++size;
  }
  return size;
}

// The size of the line break and indentation that `text` starts with, plain or escaped.
std::size_t break_size(Bytes text) {
  constexpr auto kBreaks =
      std::to_array({"\n"sv, "\r"sv, "\\n"sv, "\\r"sv, "&#10;"sv, "&#13;"sv, "&#xA;"sv, "&#xD;"sv});
  std::size_t size = 0;
  while (true) {
    const auto* found =
        std::ranges::find_if(kBreaks, [&](Bytes one) { return has_at(text, size, one); });
    if (found != kBreaks.end()) {
      size += found->size();
    } else if (size > 0 && (has_at(text, size, " ") || has_at(text, size, "\t"))) {
      ++size;
    } else {
      return size;
    }
  }
}

// Decodes the run that `text` starts with, and returns its size.
std::size_t decode_run(Bytes text, Yield& yield) {
  static std::array<guchar, kPieceSize> decoded;
  gint state = 0;
  guint pending = 0;
  const auto feed = [&](Bytes digits) {
    for (; !digits.empty(); digits = slice(digits, kPieceSize)) {
      const gsize size = g_base64_decode_step(digits.data(), std::min(digits.size(), kPieceSize),
                                              decoded.data(), &state, &pending);
      yield.append({reinterpret_cast<const char*>(decoded.data()), size});
    }
  };
  std::size_t end = 0;
  while (true) {
    const Bytes line = slice(text, end, line_size(slice(text, end)));
    feed(line);
    end += line.size();
    const std::size_t gap = break_size(slice(text, end));
    if (line.size() < kShortestRun || gap == 0 || yield.stopped()) {
      break;
    }
    end += gap;
  }
  feed(slice("==", 0, state == 0 ? 0 : 2));
  return end;
}

// Digests and rules of one letter are made of the same characters.
bool has_both_cases(Bytes text) {
  return std::ranges::any_of(text, [](char c) { return c >= 'a' && c <= 'z'; }) &&
         std::ranges::any_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
}

}  // namespace

void decode_base64_runs(Bytes bytes, Yield& yield) {
  std::size_t start = 0;
  while (start + kShortestRun <= bytes.size() && !yield.stopped()) {
    // From the far end, so that most bytes of other data are never looked at.
    std::size_t after_other = start + kShortestRun;
    while (after_other > start &&
           (is_base64(bytes[after_other - 1]) || has_at(bytes, after_other - 1, "\\/"))) {
      --after_other;
    }
    const std::size_t before = start;
    const Bytes rest = slice(bytes, start);
    if (after_other > start) {
      start = after_other;
    } else if (const Bytes line = slice(rest, 0, line_size(rest)); !has_both_cases(line)) {
      start += line.size() + 1;
    } else {
      const bool is_data_uri = slice(bytes, 0, start).ends_with(";base64,");
      start += decode_run(rest, yield);
      is_data_uri ? yield.keep_file() : yield.keep_fragment();
    }
    yield.count_touched(start - before);
  }
}

void open_rtf_object(Bytes bytes, Yield& yield) {
  std::string decoded;
  int depth = 0;
  int high = -1;
  bool in_word = false;
  std::size_t at = 0;
  for (; at < bytes.size() && depth >= 0 && !yield.stopped(); ++at) {
    const char c = bytes[at];
    depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
    in_word = c == '\\' || (in_word && is_alphanumeric(c));
    const int digit = g_ascii_xdigit_value(c);
    if (in_word || digit < 0) {
      continue;
    }
    if (high >= 0) {
      decoded += static_cast<char>(high * 16 + digit);
    }
    high = high < 0 ? digit : -1;
    if (decoded.size() == kPieceSize) {
      yield.append(std::exchange(decoded, {}));
    }
  }
  yield.add_file(decoded);
  yield.cover(slice(bytes, 0, at));
}

}  // namespace aid::inspector
