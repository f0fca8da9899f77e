#include "base/text.h"
#include "base/unicode.h"
#include "documents/file_name.h"
#include "parsers/target.h"
#include "rules/plan.h"

namespace aid::parsers {
namespace {

using aid::rules::Naming;

constexpr std::string_view kTerms = R"([
  {"term_id": "#1", "kind": "type", "name": "Invoice"},
  {"term_id": "#2", "kind": "field", "name": "number", "parent_id": "#1", "value_kind": "text"},
  {"term_id": "#3", "kind": "field", "name": "total", "parent_id": "#1", "value_kind": "number"},
  {"term_id": "#4", "kind": "field", "name": "issued", "parent_id": "#1", "value_kind": "date"},
  {"term_id": "#5", "kind": "field", "name": "state", "parent_id": "#1", "value_kind": "choice"},
  {"term_id": "#6", "kind": "choice", "name": "Open", "parent_id": "#5"},
  {"term_id": "#7", "kind": "person", "name": "Clerk"}])";

constexpr std::string_view kDocument = R"({
  "name": "a.pdf", "uploaded_name": "a.pdf", "size": 10, "media_type": "application/pdf",
  "created_at": "2026-12-25T08:00:00.000Z",
  "type": "Invoice", "assignee": null, "tags": [], "fields": {"number": "17/2"}})";

// What a rule does to a document with this text.
json::Object effect_of(const aid::rules::Rule& rule, std::string_view text) {
  json::Object document = json::parse_object(kDocument).value_or(json::Object());
  document["text"] = tidy_text(text);
  return aid::rules::dry_run(rule, aid::rules::Subject(std::move(document)));
}

// A rule, a form feed, and a document's text.
bool check_rule(std::string_view input) {
  static const json::Array kDescribed = json::parse_array(
      replace_all(std::string(kTerms), "#", "0193fd5c-0000-7000-8000-00000000000"));
  const auto [definition, text] = cut(input, '\f');
  const auto written = json::parse_object(definition);
  if (!written) {
    return false;
  }
  metadata::Vocabulary vocabulary(kDescribed);
  const auto read = [&](const json::Value& value, Naming naming) {
    return aid::rules::read_rule({}, json::Input(value, "invalid_rule"), vocabulary, naming);
  };
  const auto rule = read(*written, Naming::kById);
  if (!rule) {
    require(rule.error().fault == Fault::kInvalid && is_utf8(rule.error().detail) &&
                !rule.error().detail.empty(),
            "a refusal says why");
    return false;
  }
  const std::string stored = json::serialize(rule->written);
  require(!replace_all(stored, "\\\\", "").contains("\\u0000"), "PostgreSQL can store the rule");

  // It is stored by ids, shown by names, and may be sent back as it was shown.
  const auto shown = read(json::parse_object(stored).value_or(json::Object()), Naming::kByName);
  require(shown.has_value(), "a stored rule can be read");
  const auto sent_back = read(shown->written, Naming::kById);
  require(sent_back && json::serialize(sent_back->written) == stored,
          "a rule that is sent back stays as it is");

  const json::Object effect = effect_of(*rule, text);
  require(effect == effect_of(*shown, text), "a stored rule does what was written");
  const std::string name(json::string_at(json::object_at(effect, "document"), "name"));
  require(documents::normalize_file_name(name) == name, "a rule gives only valid names");
  require(json::parse_object(json::serialize(effect)).has_value(), "what a rule captures is JSON");
  return true;
}

}  // namespace

Target rules() {
  const std::string on_text = R"({"name":"r","on":"document_version.text_extracted",)";
  return {
      .name = "rules",
      .check = check_rule,
      .examples =
          {R"({"name":"r","on":"document_version.clean","when":{"name":["*.{pdf,png}","[a-c]?"],)"
           R"("media_type":"application/*","size":{"min":1,"max":"2MiB"},"type":"invoice",)"
           R"("fields":{"number":"17/2"}},"steps":[{"add_tag":"new"},{"assign":"Clerk"},)"
           R"({"rename":"{date} {{{field.number}}}.{extension}"}]})",
           on_text + R"x("when":{"words":["total"],"pattern":"Total (?P<sum>.*)"},"steps":[)x"
                     R"({"set_type":"Invoice"},{"set_field":{"name":"total","capture":"sum"}},)"
                     R"({"rename":"{field.total}"}]})"
                     "\fTotal 1.234,50 EUR",
           on_text +
               R"("when":{"type":"Invoice"},"steps":[{"set_field":{"name":"state","value":"open"}},)"
               R"x({"set_field":{"name":"issued","pattern":"on (.+)","format":"dmy"}},)x"
               R"x({"set_field":{"name":"number","pattern":"(?s).*"}}]})x"
               "\fPaid on 3 March 2026"},
      .words = {"{",
                "}",
                "[",
                "]",
                "*",
                "(",
                ")",
                "\\\\",
                "\\\\C",
                "\\u0000",
                "\\u0301",
                " ",
                ".",
                ",",
                "-",
                "/",
                "null",
                "1e400",
                "99999999999999999999",
                "{stem}",
                "31/02/2026"}};
}

}  // namespace aid::parsers
