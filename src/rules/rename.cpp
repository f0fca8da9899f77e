#include <fmt/core.h>

#include "base/text.h"
#include "documents/file_name.h"
#include "rules/reading.h"

namespace aid::rules {
namespace {

// With the ids of its fields in it.
constexpr std::size_t kLongestTemplate = 5000;

// Gives its part of the name, or nothing if the document has no value for it.
using Piece = std::function<std::optional<std::string>(const Subject&)>;

Piece builtin(const std::string& name) {
  if (name == "type" || name == "assignee") {
    return [name](const Subject& subject) { return unless_empty(subject[name]); };
  }
  if (name == "date") {
    return
        [](const Subject& subject) { return unless_empty(cut(subject["created_at"], 'T').first); };
  }
  if (name != "name" && name != "stem" && name != "extension") {
    return nullptr;
  }
  return [name](const Subject& subject) {
    const std::string whole(subject["uploaded_name"]);
    const std::size_t last_dot = whole.rfind('.');
    const std::size_t dot = last_dot == 0 ? whole.size() : std::min(last_dot, whole.size());
    if (name == "extension") {
      return whole.substr(std::min(dot + 1, whole.size()));
    }
    return whole.substr(0, name == "stem" ? dot : whole.size());
  };
}

Result<Piece> read_placeholder(const json::Input& input, std::string_view inside, Reading& reading,
                               std::string& written) {
  const auto [head, field_name] = cut(trim(inside), '.');
  if (const std::string name = to_lower(head); name != "field") {
    Piece piece = field_name.empty() ? builtin(name) : nullptr;
    if (!piece) {
      return input.refuse(fmt::format(
          "has {{{}}}, which is none of name, stem, extension, date, type, assignee and field.NAME",
          inside));
    }
    written += '{' + name + '}';
    return piece;
  }
  AID_LET(field, reading.field_named(input, field_name));
  const std::string reference = reading.refer(field);
  written += fmt::format("{{field.{}}}", reference.contains('}') ? field.id.text() : reference);
  return [name = field.name, type = reading.type.value_or(field).name](const Subject& subject) {
    const json::Value value = subject["type"] == type ? subject.field(name) : json::Value();
    if (value.is_number()) {
      return std::optional(json::serialize(value));
    }
    return value.is_string() ? unless_empty(value.get_string()) : std::nullopt;
  };
}

json::Object render(const std::vector<Piece>& pieces, const Subject& subject) {
  std::string name;
  for (const Piece& piece : pieces) {
    const auto text = piece(subject);
    if (!text) {
      return {{"action", "rename"}, {"value", nullptr}, {"reason", "value_missing"}};
    }
    // An invoice number like 2026/17 must not make folders.
    name += replace_all(replace_all(*text, "/", "-"), "\\", "-");
  }
  // A file without an extension leaves its dot behind.
  name.erase(name.find_last_not_of(". ") + 1);
  const auto valid = documents::normalize_file_name(trim(name));
  if (!valid) {
    return {{"action", "rename"}, {"value", nullptr}, {"reason", "invalid_name"}};
  }
  return {{"action", "rename"}, {"value", *valid}};
}

}  // namespace

Result<json::Value> read_rename(const json::Input& input, Reading& reading) {
  AID_LET(whole, input.label(kLongestTemplate));
  std::vector<Piece> pieces;
  std::string written;
  for (std::string_view rest = whole; !rest.empty();) {
    const bool is_escape = rest.starts_with("{{") || rest.starts_with("}}");
    if (const std::size_t size = is_escape ? 2 : std::min(rest.find_first_of("{}"), rest.size());
        size > 0) {
      std::string literal(rest.substr(0, is_escape ? 1 : size));
      if (literal.find_first_of("/\\") != std::string::npos) {
        return input.refuse("has a slash, but a name has no folders");
      }
      pieces.emplace_back(
          [text = std::move(literal)](const Subject& /*subject*/) { return unless_empty(text); });
      written += rest.substr(0, size);
      rest.remove_prefix(size);
    } else if (const std::size_t end = rest.find('}'); end == 0 || end == std::string_view::npos) {
      return input.refuse("has a brace without its partner: write {{ or }} for a brace itself");
    } else {
      AID_LET(piece, read_placeholder(input, rest.substr(1, end - 1), reading, written));
      pieces.push_back(std::move(piece));
      rest.remove_prefix(end + 1);
    }
  }
  if (written.size() > kLongestTemplate || pieces.size() > 40) {
    return input.refuse("is too long for a name");
  }
  reading.rule.steps.emplace_back(
      [pieces](const Subject& subject) { return render(pieces, subject); });
  return json::Value(written);
}

}  // namespace aid::rules
