#include "http/multipart.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "parsers/feeding.h"

namespace aid::http {
namespace {

// "NAME: CONTENT", or the code of the fault.
std::string read_form(std::string_view body, std::size_t step) {
  std::string file;
  const auto append = [&](std::string_view text) {
    file += text;
    return Result<>();
  };
  MultipartReader reader(
      "b0", [&](std::string_view name) { return append(std::string(name) + ": "); }, append);
  const Result<> state = parsers::feed_form(reader, body, step);
  return state ? file : std::string(state.error().code);
}

void expect_in_any_slices(const std::string& body, const std::string& expected) {
  for (const std::size_t step : {1, 2, 5, 100'000}) {
    EXPECT_EQ(read_form(body, step), expected) << "in steps of " << step << ":\n"
                                               << body.substr(0, 300);
  }
}

std::string file_part(const std::string& content, const std::string& name = R"(filename="a")") {
  return "--b0\r\nContent-Disposition: form-data; name=\"f\"; " + name + "\r\n\r\n" + content +
         "\r\n";
}

TEST(Multipart, TakesWhatRealClientsWrite) {
  const std::string field = "--b0\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\nhi\r\n";
  const std::string among_fields = "preamble\r\n" + field + file_part("x") + field + "--b0--\r\n";
  const std::string untidy =
      "--b0 \t\r\ncontent-type: a/b\r\nCONTENT-DISPOSITION:form-data;\r\n FILENAME=a\r\n"
      "Content-Transfer-Encoding: binary\r\n\r\nx\r\n--b0--\r\n";
  for (const std::string& body : std::vector<std::string>{
           file_part("x") + "--b0--\r\n",
           file_part("x") + "--b0--",
           "\r\n" + file_part("x") + "--b0-- \r\nepilogue",
           among_fields,
           file_part("", R"(filename="")") + file_part("x") + "--b0--\r\n",
           untidy,
           "--b0\nContent-Disposition: form-data; filename=\"a\"\n\nx\n--b0--\n",
       }) {
    expect_in_any_slices(body, "a: x");
  }
}

TEST(Multipart, ReadsNamesAsClientsEscapeThem) {
  for (const auto& [sent, name] : std::vector<std::pair<std::string, std::string>>{
           {R"(filename="File;Import.xlsx")", "File;Import.xlsx"},
           {R"(filename="C:\dir\a.png")", R"(C:\dir\a.png)"},
           {R"(filename="5%22 disk 100%25.txt")", R"(5" disk 100%25.txt)"},
           {R"(filename="say \"hi\";.txt")", R"(say "hi";.txt)"},
           {R"(filename="=?utf-8?B?w6k=?="; filename*=utf-8''%C3%A9)", "é"},
           {R"(filename="=?utf-8?B?w6QucGRm?=")", "ä.pdf"},
           {"filename*=ISO-8859-1'de'%E4.pdf", "ä.pdf"},
       }) {
    expect_in_any_slices(file_part("x", sent) + "--b0--", name + ": x");
  }
}

TEST(Multipart, RefusesWhatIsNotOneWholeFile) {
  expect_in_any_slices(file_part("x"), "malformed_multipart");
  expect_in_any_slices(file_part("x") + "--b0", "malformed_multipart");
  expect_in_any_slices(file_part("x") + "--b0-", "malformed_multipart");
  expect_in_any_slices("no boundary at all", "malformed_multipart");
  expect_in_any_slices(file_part("x", "filename=" + std::string(20'000, 'a')) + "--b0--",
                       "malformed_multipart");
  expect_in_any_slices(
      file_part("eA==", "filename=a\r\nContent-Transfer-Encoding: base64") + "--b0--",
      "malformed_multipart");
  expect_in_any_slices("--b0--\r\n", "no_file");
  expect_in_any_slices(file_part("x") + file_part("y") + "--b0--", "too_many_files");
  EXPECT_EQ(
      read_form(file_part(std::string(kLargestFormOverhead, 'x'), "") + file_part("x") + "--b0--",
                65'536),
      "malformed_multipart");
}

TEST(Multipart, ContentThatResemblesTheBoundaryComesThroughWhole) {
  EXPECT_TRUE(rc::check([] {
    const auto piece =
        rc::gen::element<std::string>("\r", "\n", "\r\n", "--", "-", "b", " ", "\r\n--b",
                                      "\r\n--b0x", "\r\n--b0--x", "x\n--b0\r\n");
    std::string content;
    for (const std::string& next : *rc::gen::container<std::vector<std::string>>(piece)) {
      content += next;
    }
    RC_ASSERT(read_form(file_part(content) + "--b0--", *rc::gen::inRange<std::size_t>(1, 40)) ==
              "a: " + content);
  }));
}

}  // namespace
}  // namespace aid::http
