// aid_fuzz TARGET [flags of libFuzzer]. It keeps its corpus in the current folder.
#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/log.h"
#include "parsers/target.h"

extern "C" int LLVMFuzzerRunDriver(  // NOLINT(readability-identifier-naming)
    int* count, char*** words, int (*run)(const std::uint8_t* data, std::size_t size));

namespace {

// Returns the flag that names the dictionary.
std::string write_examples_and_words(const aid::parsers::Target& target) {
  std::filesystem::create_directories(target.name);
  for (std::size_t i = 0; i < target.examples.size(); ++i) {
    std::ofstream(fmt::format("{}/example{}", target.name, i)) << target.examples[i];
  }
  std::ofstream dictionary(target.name + ".words");
  for (const std::string& word : target.words) {
    dictionary << '"';
    for (const char c : word) {
      dictionary << fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
    dictionary << "\"\n";
  }
  return fmt::format("-dict={}.words", target.name);
}

}  // namespace

int main(int count, char** words) {
  static const auto kTargets = aid::parsers::all_targets();
  static const auto kChosen =
      std::ranges::find(kTargets, count > 1 ? words[1] : "", &aid::parsers::Target::name);
  if (kChosen == kTargets.end()) {
    for (const auto& target : kTargets) {
      fmt::print("{}\n", target.name);
    }
    return count > 1 ? 2 : 0;
  }
  aid::log::configure("fuzz", "off");
  std::string dictionary = write_examples_and_words(*kChosen);
  std::vector<char*> flags(words, words + count++);
  flags.push_back(dictionary.data());
  words = flags.data();
  return LLVMFuzzerRunDriver(&count, &words, [](const std::uint8_t* data, std::size_t size) {
    try {
      kChosen->check({reinterpret_cast<const char*>(data), size});
    } catch (const std::exception& error) {
      // Standard error is closed, since the libraries complain there of each damaged input.
      std::cout << "This does not hold: " << error.what() << '\n' << std::flush;
      throw;
    }
    return 0;
  });
}
