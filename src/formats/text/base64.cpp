#include <glib.h>

#include <array>
#include <string>

#include "base/text.h"
#include "base/units.h"
#include "formats/text/text.h"

// Files that travel inside text: data URIs, notebooks, XML, and mail that no parser accepts.
namespace aid::formats {
namespace {

constexpr std::size_t kShortestRun = 32;
constexpr std::size_t kPieceSize = 48 * kKiB;

// One of the two alphabets. They are searched apart, since each one's last two digits are
// separators in text that uses the other.
class Base64 {
 public:
  explicit Base64(bool is_for_urls) : is_for_urls_(is_for_urls) {}

  void decode_runs(Bytes bytes, bool is_a_file, Container& container) const {
    std::size_t start = 0;
    while (start + kShortestRun <= bytes.size() && !container.is_stopped()) {
      // From the far end, so that most bytes of other data are never looked at.
      std::size_t after_other = start + kShortestRun;
      while (after_other > start && digit_at(bytes, after_other - 1).width > 0) {
        --after_other;
      }
      const std::size_t before = start;
      if (after_other > start) {
        start = after_other;
      } else if (const Bytes run = run_at(slice(bytes, start)); is_worth_decoding(run)) {
        decode(run, container);
        start += run.size();
        const bool fills_file = is_a_file && trim(slice(bytes, 0, before)).empty() &&
                                bytes.find_first_not_of("=\r\n ", start) == Bytes::npos;
        if (fills_file || slice(bytes, 0, before).ends_with(";base64,")) {
          container.end_file({.is_verified = fills_file});
        } else {
          container.end_fragment();
        }
      } else {
        start += run.size();
      }
      container.count_touched(start - before);
    }
  }

 private:
  struct Digit {
    char value = 0;
    std::size_t width = 0;
  };

  // JSON writers escape the last two.
  [[nodiscard]] Digit digit_at(Bytes text, std::size_t at) const {
    const char c = at < text.size() ? text[at] : '\0';
    if (is_alphanumeric(c) || (!is_for_urls_ && (c == '+' || c == '/'))) {
      return {.value = c, .width = 1};
    }
    if (is_for_urls_ && (c == '-' || c == '_')) {
      return {.value = c == '-' ? '+' : '/', .width = 1};
    }
    if (c != '\\' || is_for_urls_) {
      return {};
    }
    if (has_at(text, at + 1, "/")) {
      return {.value = '/', .width = 2};
    }
    const std::string escape = to_lower(slice(text, at + 1, 5));
    if (escape == "u002b" || escape == "u002f") {
      return {.value = escape == "u002b" ? '+' : '/', .width = 6};
    }
    return {};
  }

  // The size of the line break that `text` starts with, plain or escaped, with the indentation or
  // quoting after it.
  static std::size_t break_size(Bytes text) {
    constexpr auto kBreaks = std::to_array({"\n"sv, "\r"sv, R"(\n)"sv, R"(\r)"sv, "&#10;"sv,
                                            "&#13;"sv, "&#xA;"sv, "&#xD;"sv, " "sv, "\t"sv});
    std::size_t size = 0;
    while (true) {
      const auto* found =
          std::ranges::find_if(kBreaks, [&](Bytes one) { return has_at(text, size, one); });
      if (found == kBreaks.end() && (size == 0 || !has_at(text, size, ">"))) {
        return size;
      }
      size += found == kBreaks.end() ? 1 : found->size();
    }
  }

  // Lines of digits, up to the first short one.
  [[nodiscard]] Bytes run_at(Bytes text) const {
    for (std::size_t end = 0;;) {
      std::size_t digits = 0;
      for (Digit digit; (digit = digit_at(text, end)).width > 0; end += digit.width) {
        ++digits;
      }
      const Bytes gap = slice(text, end, break_size(slice(text, end)));
      // A space may as well stand between a long word and a run.
      const bool is_wrapped = !gap.empty() && (gap != " " || digits % 4 == 0);
      if (digits < kShortestRun || !is_wrapped || !has_both_cases(slice(text, 0, end))) {
        return slice(text, 0, end);
      }
      end += gap.size();
    }
  }

  // Digests and rules of one letter are made of the same characters.
  static bool has_both_cases(Bytes text) {
    return std::ranges::any_of(text, [](char c) { return c >= 'a' && c <= 'z'; }) &&
           std::ranges::any_of(text, [](char c) { return c >= 'A' && c <= 'Z'; });
  }

  [[nodiscard]] bool is_worth_decoding(Bytes run) const {
    return has_both_cases(run) && (!is_for_urls_ || run.contains('-') || run.contains('_'));
  }

  void decode(Bytes run, Container& container) const {
    static std::array<guchar, kPieceSize> decoded;
    gint state = 0;
    guint pending = 0;
    std::string digits;
    const auto flush = [&] {
      const gsize size =
          g_base64_decode_step(digits.c_str(), digits.size(), decoded.data(), &state, &pending);
      container.write({reinterpret_cast<const char*>(decoded.data()), size});
      digits.clear();
    };
    for (std::size_t at = 0; at < run.size() && !container.is_stopped();) {
      const Digit digit = digit_at(run, at);
      digits.append(digit.width > 0 ? 1 : 0, digit.value);
      at += digit.width > 0 ? digit.width : std::max<std::size_t>(1, break_size(slice(run, at)));
      if (digits.size() == kPieceSize) {
        flush();
      }
    }
    flush();
    digits = state == 0 ? "" : "==";
    flush();
  }

  bool is_for_urls_;
};

}  // namespace

void decode_base64_runs(Bytes bytes, bool is_a_file, Container& container) {
  for (const bool is_for_urls : {false, true}) {
    Base64(is_for_urls).decode_runs(bytes, is_a_file, container);
  }
}

}  // namespace aid::formats
