#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace aid::http {

// Everything in a form that is not its file: other fields, part headers and boundaries.
inline constexpr std::size_t kLargestFormOverhead = std::size_t{1024} * 1024;

// Picks the one file out of a multipart/form-data body that arrives in pieces of any size.
// Its own faults are kInvalid; those of the callbacks pass through.
class MultipartReader {
 public:
  using OnFile = std::function<Result<>(std::string_view file_name)>;
  using OnBytes = std::function<Result<>(std::string_view bytes)>;
  // Gets each other field, with the first KiB of its value, and each header of the file's part.
  using OnField = std::function<void(std::string_view name, std::string_view value)>;

  MultipartReader(
      std::string_view boundary, OnFile on_file, OnBytes on_bytes,
      OnField on_field = [](std::string_view, std::string_view) {});

  [[nodiscard]] Result<> feed(std::string_view piece);
  // Fails unless the body had a file and its closing boundary.
  [[nodiscard]] Result<> finish();

 private:
  enum class State : std::uint8_t { kPreamble, kHeaders, kField, kFile, kEpilogue };

  // Each consumes what it can from the front of `input`, and says whether to go on.
  [[nodiscard]] Result<bool> read_content(std::string_view& input);
  [[nodiscard]] Result<bool> read_header_line(std::string_view& input);
  [[nodiscard]] Result<> begin_part();
  [[nodiscard]] Result<> pass_on(std::string_view content);
  [[nodiscard]] Result<> skip(std::size_t size);

  std::string delimiter_;
  OnFile on_file_;
  OnBytes on_bytes_;
  OnField on_field_;
  State state_ = State::kPreamble;
  // What could not be decided yet. The first boundary has no line break of its own.
  std::string pending_ = "\n";
  std::string headers_;
  std::string field_name_;
  std::string field_value_;
  std::size_t overhead_ = 0;
  bool has_file_ = false;
};

}  // namespace aid::http
