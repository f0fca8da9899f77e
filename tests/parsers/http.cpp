#include <algorithm>

#include "base/unicode.h"
#include "documents/file_name.h"
#include "http/header_values.h"
#include "http/multipart.h"
#include "parsers/feeding.h"
#include "parsers/target.h"

namespace aid::parsers {
namespace {

struct Form {
  std::string name;
  std::string content;
  std::string_view fault;

  bool operator==(const Form&) const = default;
};

Form read_form(std::string_view body, std::size_t step) {
  Form form;
  const auto append_to = [](std::string& text) {
    return [&text](std::string_view more) {
      text += more;
      return Result<>();
    };
  };
  http::MultipartReader reader("b0", append_to(form.name), append_to(form.content));
  const Result<> state = feed_form(reader, body, step);
  return state ? form : Form{.fault = state.error().code};
}

void check_stored_name(const std::string& name) {
  require(is_utf8(name) && !name.contains('/') && !name.contains('\\') && !name.contains('\0'),
          "a stored name is text without folders");
  require(documents::normalize_file_name(name) == name, "a stored name can be uploaded again");
  const std::string header = http::disposition_named("attachment", name);
  require(std::ranges::all_of(header, [](char c) { return c >= ' ' && c <= '~'; }),
          "a name cannot leave its header");
  require(http::file_name_of(http::parse_parameterized(header)) == name,
          "a download has the name of its upload");
}

bool check_multipart(std::string_view body) {
  const Form form = read_form(body, body.size() + 1);
  require(form == read_form(body, 1) && form == read_form(body, 2 + (body.size() % 13)),
          "it does not matter in which pieces a form arrives");
  require(body.contains(form.content), "the file is one range of the body");
  if (const auto name = documents::normalize_file_name(form.name)) {
    check_stored_name(*name);
  }
  if (!body.contains("\r\n--b0") && !body.starts_with("--b0")) {
    const std::string around = "--b0\r\nContent-Disposition: form-data; filename=a\r\n\r\n" +
                               std::string(body) + "\r\n--b0--";
    require(read_form(around, 7).content == body, "any content comes through whole");
  }
  return form.fault.empty();
}

bool check_range(std::string_view header) {
  using Kind = http::ByteRange::Kind;
  bool selects_a_part = false;
  for (const std::uint64_t total : {0UL, 1UL, 10UL, 1UL << 32U, UINT64_MAX}) {
    const http::ByteRange range = http::select_range(header, total);
    require(range.offset <= total && range.size <= total - range.offset, "a range is in its file");
    require(range.kind != Kind::kWhole || range.size == total, "the whole is all of it");
    if (range.kind == Kind::kPart) {
      const std::string tidy = "bytes=" + std::to_string(range.offset) + '-' +
                               std::to_string(range.offset + range.size - 1);
      require(range.size > 0 && !header.contains(','), "a part is one range of some bytes");
      require(http::select_range(tidy, total) == range, "Content-Range names the same bytes");
      selects_a_part = true;
    }
  }
  return selects_a_part;
}

}  // namespace

Target multipart() {
  const std::string part = "Content-Disposition: form-data; name=\"f\"";
  return {.name = "multipart",
          .check = check_multipart,
          .examples =
              {"--b0\r\n" + part + "; filename=\"a b.txt\"\r\n\r\ncontent\r\n--b0--\r\n",
               "x\n--b0\n" + part + "\n\nnote\n--b0 \n" + part +
                   ";\n filename*=utf-8''%C3%A9\nContent-Transfer-Encoding: binary\n\nx\n--b0--",
               "--b0\r\n" + part + "; filename=\"=?utf-8?B?w6k=?=\"\r\n\r\n\r\n--b0--"},
          .words = {"\r\n", "\n", "--b0", "\r\n--b0\r\n", "--", "filename=", "\"", "\\", "%22",
                    "%00", "%2F", ";", " ", "iso-8859-1''", "e\xCC\x81", "../"}};
}

Target ranges() {
  return {.name = "ranges",
          .check = check_range,
          .examples = {"bytes=0-0", "Bytes= 2-", "bytes=-3", "bytes=0-1,3-4"},
          .words = {"-", ",", " ", "=", "0", "9", "4294967296", "18446744073709551615",
                    "18446744073709551616"}};
}

}  // namespace aid::parsers
