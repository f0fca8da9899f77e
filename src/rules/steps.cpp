#include <array>

#include "base/text.h"
#include "base/unicode.h"
#include "rules/reading.h"
#include "rules/written_values.h"

namespace aid::rules {
namespace {

using metadata::FieldValue;
using metadata::Term;

// The steps that name one term, and its kind.
constexpr auto kSimpleSteps = std::to_array<std::pair<std::string_view, std::string_view>>(
    {{"set_type", "type"}, {"add_tag", "tag"}, {"assign", "person"}, {"send_webhook", "webhook"}});

// Where a field's value comes from in the text.
struct Capture {
  Pattern pattern;
  int group = 0;
  std::string format;
  std::vector<Term> choices;

  [[nodiscard]] json::Object change(const Term& field, std::string_view text) const {
    const auto captured = pattern.capture(text, group);
    const auto value = captured ? convert(field, trim(*captured)) : std::nullopt;
    json::Object change = metadata::field_change(field, value.value_or(FieldValue()));
    if (!value) {
      change["reason"] = captured ? "unreadable_value" : "no_match";
    }
    return change;
  }

 private:
  [[nodiscard]] std::optional<FieldValue> convert(const Term& field, std::string_view text) const {
    const std::string line = on_one_line(text);
    std::optional<json::Value> value;
    if (field.value_kind == "number") {
      value = read_written_number(line, format);
    } else if (field.value_kind == "date") {
      value = read_written_date(line, format);
    } else if (field.value_kind == "choice") {
      const auto choice = std::ranges::find(choices, name_key(line),
                                            [](const Term& one) { return name_key(one.name); });
      if (choice != choices.end()) {
        return FieldValue{.shown = json::Value(choice->name), .term = *choice};
      }
    } else if (const auto label = normalize_label(line, metadata::kLongestTextValue)) {
      value = json::Value(*label);
    }
    return value ? std::optional(FieldValue{.shown = *value}) : std::nullopt;
  }
};

Result<Capture> read_capture(const json::Input& input, const Term& field, const Reading& reading,
                             json::Object& written) {
  AID_TRY(reading.require_text(input));
  if (field.value_kind == "person") {
    return input.refuse("needs a value, because a person cannot be taken from the text");
  }
  std::optional<Pattern> pattern = reading.pattern;
  if (input["pattern"].is_present()) {
    AID_LET(own, Pattern::read(input["pattern"]));
    written["pattern"] = own.written();
    pattern = std::move(own);
  }
  if (!pattern) {
    return input["capture"].refuse("needs a pattern, here or in when");
  }
  AID_LET(group, pattern->read_group(input["capture"]));
  written["capture"] = input["capture"].is_null() ? json::Value(group) : input["capture"].value();
  Capture capture{
      .pattern = *pattern, .group = group, .choices = reading.vocabulary.parts_of(field.id)};
  if (const json::Input format = input["format"]; !format.is_null()) {
    if (field.value_kind != "number" && field.value_kind != "date") {
      return format.refuse("is only for a number or a date");
    }
    AID_LET(chosen, field.value_kind == "date" ? format.one_of({"dmy", "mdy"})
                                               : format.one_of({"1,234.5", "1.234,5"}));
    written["format"] = capture.format = chosen;
  }
  return capture;
}

Result<json::Value> read_set_field(const json::Input& input, Reading& reading) {
  AID_TRY(input.only({"name", "value", "pattern", "capture", "format"}));
  AID_LET(name, input["name"].label(metadata::kLongestTermName));
  AID_LET(field, reading.field_named(input["name"], name));
  json::Object written{{"name", reading.refer(field)}};
  const bool captures = input["pattern"].is_present() || input["capture"].is_present();
  if (captures == input["value"].is_present() || (!captures && input["format"].is_present())) {
    return input.refuse("needs either a value, or a pattern or capture with its format");
  }

  Step step;
  if (captures) {
    AID_LET(capture, read_capture(input, field, reading, written));
    step = [capture, field](const Subject& subject) {
      return capture.change(field, subject["text"]);
    };
  } else {
    AID_LET(value, metadata::read_value(input["value"], field, reading.vocabulary));
    written["value"] = reading.refer(value);
    step = [field, value](const Subject& /*subject*/) {
      return metadata::field_change(field, value);
    };
  }
  reading.rule.steps.emplace_back(
      [step, type = reading.type.value_or(Term()).name](const Subject& subject) {
        json::Object change = step(subject);
        // Another rule of the same round may have set it.
        if (subject["type"] != type) {
          change["reason"] = "other_type";
        }
        return change;
      });
  return json::Value(written);
}

}  // namespace

Result<json::Object> read_step(const json::Input& step, Reading& reading) {
  AID_TRY(step.only({"set_type", "set_field", "add_tag", "assign", "rename", "send_webhook"}));
  if (step.value().get_object().size() != 1) {
    return step.refuse("must do exactly one thing");
  }
  const std::string action = step.value().get_object().begin()->key();
  const json::Input input = step[action];
  const auto* simple =
      std::ranges::find_if(kSimpleSteps, [&](auto one) { return one.first == action; });
  if (simple == kSimpleSteps.end()) {
    AID_LET(written,
            action == "rename" ? read_rename(input, reading) : read_set_field(input, reading));
    return json::Object{{action, written}};
  }
  AID_LET(term, reading.vocabulary.resolve(input, simple->second));
  if (term.kind == "webhook" && std::ranges::count(reading.rule.uses, term.id) > 0) {
    return input.refuse("is repeated: a run is announced to an endpoint once");
  }
  if (term.kind == "type") {
    reading.type = term;
  }
  reading.rule.steps.emplace_back(
      [action, term](const Subject& /*subject*/) { return metadata::change_of(action, term); });
  return json::Object{{action, reading.refer(term)}};
}

}  // namespace aid::rules
