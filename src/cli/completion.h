#pragma once

#include <CLI/App.hpp>
#include <span>

namespace aid::cli {

// For the shells' scripts: what can stand in place of the last word. Nothing where a file can.
void print_completions(const CLI::App& program, std::span<const char* const> words);

}  // namespace aid::cli
