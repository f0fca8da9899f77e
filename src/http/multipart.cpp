#include "http/multipart.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.h"
#include "http/header_values.h"

namespace aid::http {
namespace {

constexpr std::size_t kLargestPartHeaders = std::size_t{16} * 1024;
constexpr std::size_t kLongestPadding = 256;
constexpr std::size_t kLongestFieldValue = 1024;
constexpr auto kContentCodings =
    std::to_array<std::string_view>({"gzip", "deflate", "compress", "br", "zstd", "base64"});

std::unexpected<Error> malformed(std::string why) {
  return fail(Fault::kInvalid, "malformed_multipart", std::move(why));
}

std::size_t find_in(std::string_view input, std::string_view wanted) {
  const void* at = memmem(input.data(), input.size(), wanted.data(), wanted.size());
  return at == nullptr ? std::string_view::npos : static_cast<const char*>(at) - input.data();
}

// What follows the boundary's text. Content may start like a boundary and go on differently.
struct LineEnd {
  enum class Kind : std::uint8_t { kUndecided, kContent, kNextPart, kClose };

  Kind kind;
  std::size_t size = 0;
  bool is_crlf = false;
};

LineEnd classify(std::string_view after) {
  const bool closes = after.starts_with("--");
  const std::size_t end = after.substr(0, kLongestPadding).find_first_not_of(" \t", closes ? 2 : 0);
  if (end == std::string_view::npos) {
    return {.kind = after.size() < kLongestPadding ? LineEnd::Kind::kUndecided
                                                   : LineEnd::Kind::kContent};
  }
  const std::string_view rest = after.substr(end);
  if (after == "-" || rest == "\r") {
    return {.kind = LineEnd::Kind::kUndecided};
  }
  const bool is_crlf = rest.starts_with("\r\n");
  if (!is_crlf && !rest.starts_with('\n')) {
    return {.kind = LineEnd::Kind::kContent};
  }
  return {.kind = closes ? LineEnd::Kind::kClose : LineEnd::Kind::kNextPart,
          .size = end + (is_crlf ? 2 : 1),
          .is_crlf = is_crlf};
}

}  // namespace

MultipartReader::MultipartReader(std::string_view boundary, OnFile on_file, OnBytes on_bytes,
                                 OnField on_field)
    : delimiter_(fmt::format("\n--{}", boundary)),
      on_file_(std::move(on_file)),
      on_bytes_(std::move(on_bytes)),
      on_field_(std::move(on_field)) {}

Result<> MultipartReader::feed(std::string_view piece) {
  pending_ += piece;
  std::string_view input = pending_;
  while (state_ != State::kEpilogue) {
    AID_LET(progressed, state_ == State::kHeaders ? read_header_line(input) : read_content(input));
    if (!progressed) {
      pending_.erase(0, pending_.size() - input.size());
      return {};
    }
  }
  const std::size_t epilogue = input.size();
  pending_.clear();
  return skip(epilogue);
}

Result<> MultipartReader::finish() {
  // The closing boundary need not be followed by a line break.
  AID_TRY(feed("\n"));
  if (state_ == State::kPreamble) {
    return malformed("The body does not contain the boundary that Content-Type names.");
  }
  if (state_ != State::kEpilogue) {
    return malformed("The body ends before its closing boundary.");
  }
  if (!has_file_) {
    return fail(Fault::kInvalid, "no_file",
                "The form has no file: no part has a filename. With curl, use -F file=@PATH.");
  }
  return {};
}

Result<bool> MultipartReader::read_content(std::string_view& input) {
  const auto consume = [&](std::size_t size) {
    const std::string_view content = input.substr(0, size);
    input.remove_prefix(size);
    return pass_on(content);
  };
  const std::size_t at = find_in(input, delimiter_);
  if (at == std::string_view::npos) {
    AID_TRY(consume(input.size() - std::min(input.size(), delimiter_.size())));
    return false;
  }
  AID_TRY(consume(at));

  const LineEnd end = classify(input.substr(delimiter_.size()));
  if (end.kind == LineEnd::Kind::kUndecided) {
    return false;
  }
  if (end.kind == LineEnd::Kind::kContent) {
    AID_TRY(consume(1));
    return true;
  }
  AID_TRY(skip(delimiter_.size() + end.size));
  input.remove_prefix(delimiter_.size() + end.size);
  // The first boundary shows how this client ends its lines, so that a file's own last byte is
  // never taken for half of a line break.
  if (state_ == State::kPreamble && end.is_crlf) {
    delimiter_.insert(0, "\r");
  }
  if (state_ == State::kField) {
    on_field_(field_name_, std::exchange(field_value_, {}));
  }
  state_ = end.kind == LineEnd::Kind::kClose ? State::kEpilogue : State::kHeaders;
  return true;
}

Result<bool> MultipartReader::read_header_line(std::string_view& input) {
  const std::size_t end = input.find('\n');
  if (headers_.size() + std::min(end, input.size()) > kLargestPartHeaders) {
    return malformed(fmt::format("The headers of a part may take {} bytes.", kLargestPartHeaders));
  }
  if (end == std::string_view::npos) {
    return false;
  }
  const std::string_view line = input.substr(0, end);
  input.remove_prefix(end + 1);
  AID_TRY(skip(end + 1));
  if (line.empty() || line == "\r") {
    AID_TRY(begin_part());
  } else {
    // A line that starts with a blank goes on with the header before it.
    headers_ += line.starts_with(' ') || line.starts_with('\t') ? ' ' : '\n';
    headers_ += trim(line);
  }
  return true;
}

Result<> MultipartReader::begin_part() {
  const std::string block = std::exchange(headers_, {});
  Pairs headers;
  for (const std::string_view line : split(block, '\n')) {
    const auto [name, value] = cut(line, ':');
    headers.emplace_back(to_lower(trim(name)), trim(value));
  }
  const auto disposition =
      parse_parameterized(value_of(headers, "content-disposition").value_or(""));
  const auto name = file_name_of(disposition);
  // A browser sends an empty name for a file input that was left blank.
  if (!name || name->empty()) {
    state_ = State::kField;
    field_name_ = value_of(disposition.parameters, "name").value_or("");
    return {};
  }
  if (std::exchange(has_file_, true)) {
    return fail(Fault::kInvalid, "too_many_files",
                "The form has more than one file. Send each in a request of its own.");
  }
  if (!leaves_bytes_as_they_are(
          value_of(headers, "content-transfer-encoding").value_or("binary"))) {
    return malformed("Send the file's bytes as they are, without a Content-Transfer-Encoding.");
  }
  // Some clients put a character set there, which changes no byte.
  if (const std::string packing = to_lower(value_of(headers, "content-encoding").value_or(""));
      std::ranges::any_of(kContentCodings,
                          [&](std::string_view one) { return packing.contains(one); })) {
    return malformed("Send the file's bytes as they are, without a Content-Encoding.");
  }
  for (const auto& [header, value] : headers) {
    on_field_(header, value);
  }
  state_ = State::kFile;
  return on_file_(*name);
}

Result<> MultipartReader::pass_on(std::string_view content) {
  if (state_ == State::kField) {
    field_value_ += content.substr(0, kLongestFieldValue - field_value_.size());
  }
  return state_ == State::kFile && !content.empty() ? on_bytes_(content) : skip(content.size());
}

Result<> MultipartReader::skip(std::size_t size) {
  overhead_ += size;
  if (overhead_ > kLargestFormOverhead) {
    return malformed(
        fmt::format("Apart from its file, a form may take {} bytes.", kLargestFormOverhead));
  }
  return {};
}

}  // namespace aid::http
