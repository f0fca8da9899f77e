#include "scan/message.h"

#include <map>
#include <vector>

#include "base/text.h"

namespace aid::scan {
namespace {

struct Words {
  std::string_view fault;
  std::string_view advice;
  // In place of that, for a member.
  std::string_view advice_inside = advice;
};

const Words& words_for(std::string_view cause) {
  constexpr std::string_view kLeaveOut = "Please leave it out.";
  constexpr std::string_view kOtherFormat = "Please send it in another format.";
  static const std::map<std::string_view, Words> kWords{
      {"macro", {"holds a macro", "Please send it without one."}},
      {"script",
       {"is a script or holds one", "Please send a plain copy, such as a document printed to PDF.",
        "Please leave it out, or send a plain copy of it."}},
      {"program", {"is a program or holds one", "Please send only documents.", kLeaveOut}},
      {"embedded_file",
       {"has another file embedded in it", "Please remove that, and send it separately."}},
      {"external_content",
       {"loads content from elsewhere when it is opened",
        "Please remove its links to other files, or send it as a PDF."}},
      {"name_mismatch",
       {"is not the kind of file that its name suggests",
        "Please save it again from the program that made it."}},
      {"unsafe_path",
       {"is a link, or would be unpacked outside its folder",
        "Please pack only the files themselves."}},
      {"huge_picture",
       {"is or holds a picture with too many pixels", "Please send a smaller one."}},
      {"extension",
       {"has a name with an ending that is not accepted here", kOtherFormat, kLeaveOut}},
      {"type_not_allowed",
       {"is a type of file that is not accepted here", kOtherFormat, kLeaveOut}},
      {"empty", {"is empty", "Please check the file and send it again."}},
      {"encrypted",
       {"is protected by a password, so it could not be checked", "Please send it without one."}},
      {"wrong_password",
       {"did not open with that password", "Please check the password, or send it without one."}},
      {"damaged", {"is damaged or cut short", "Please save it again and send the new copy."}},
      {"unsupported",
       {"is packed in a way that cannot be checked",
        "Please send the files themselves, or a ZIP archive."}},
      {"too_large",
       {"is too large to be checked once it is unpacked", "Please send it in smaller parts."}},
      {"too_deep",
       {"has too many archives inside each other", "Please send the files themselves."}},
      {"too_many_members", {"holds too many files", "Please send fewer at a time."}},
  };
  static const Words kOther{"could not be checked", kOtherFormat};
  const auto found = kWords.find(cause);
  return found == kWords.end() ? kOther : found->second;
}

// A control of the direction of writing could turn the rest of the sentence around.
std::string shown(std::string name) {
  // U+202A to U+202E, and U+2066 to U+2069.
  for (const char last : std::string_view("\xaa\xab\xac\xad\xae\xa6\xa7\xa8\xa9")) {
    const char middle = static_cast<unsigned char>(last) >= 0xAA ? '\x80' : '\x81';
    name = replace_all(std::move(name), std::string{'\xe2', middle, last}, "\ufffd");
  }
  return name;
}

}  // namespace

std::string message_about(const Report& report, std::size_t part, std::string_view cause) {
  std::string message;
  for (; part > 0; part = report.parts[part].parent) {
    if (report.parts[part].is_member && !report.parts[part].name.empty()) {
      message += shown(report.parts[part].name) + ", inside ";
    }
  }
  const bool is_inside = !message.empty();
  const Words& words =
      words_for(cause == "encrypted" && report.had_password ? "wrong_password" : cause);
  message += report.name.empty() ? "The file" : shown(report.name);
  return message.append(is_inside ? ", " : " ")
      .append(words.fault)
      .append(". ")
      .append(is_inside ? words.advice_inside : words.advice);
}

}  // namespace aid::scan
