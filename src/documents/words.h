#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// What counts as a word, for search and for rules alike. It depends on no locale.
namespace aid {

struct Word {
  // Without case and accents. A very long one is cut.
  std::string folded;
  // Its bytes in the text.
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Runs of letters and digits. In scripts that are written without spaces, each character is one.
[[nodiscard]] std::vector<Word> words_of(std::string_view text);

// Each word with a space in front. A phrase occurs in a text if its own such form, with a space
// behind, occurs in the text's.
[[nodiscard]] std::string spaced(const std::vector<Word>& words);

}  // namespace aid
