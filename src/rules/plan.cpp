#include "rules/plan.h"

#include <array>
#include <ctime>
#include <map>

namespace aid::rules {
namespace {

constexpr std::array kChangeableMembers{"name", "type", "assignee", "tags", "fields"};

// Of this thread's own time, so that a busy machine does not change what rules do.
class Allowance {
 public:
  explicit Allowance(Duration time) : end_(time_used() + time) {}

  [[nodiscard]] bool is_spent() const { return time_used() >= end_; }

 private:
  static std::chrono::nanoseconds time_used() {
    timespec used{};
    std::ignore = clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
  }

  std::chrono::nanoseconds end_;
};

// Makes the change to the subject, as apply_change will to the document. False if it is so already.
bool apply(const json::Object& change, Subject& subject) {
  const std::string_view action = json::string_at(change, "action");
  const json::Value& value = change.at("value");
  if (action == "send_webhook") {
    return true;
  }
  if (action == "add_tag") {
    json::Array& tags = subject.state["tags"].as_array();
    const bool is_new = std::ranges::count(tags, value) == 0;
    tags.insert(tags.end(), is_new ? 1 : 0, value);
    return is_new;
  }
  static const std::map<std::string_view, std::string_view> kMembers{
      {"set_type", "type"}, {"assign", "assignee"}, {"rename", "name"}};
  json::Value& held = action == "set_field"
                          ? subject.state["fields"].as_object()[json::string_at(change, "field")]
                          : subject.state[kMembers.at(action)];
  if (json::serialize(std::exchange(held, value)) == json::serialize(value)) {
    return false;
  }
  if (action == "set_type") {
    subject.state["fields"].emplace_object();
  }
  return true;
}

// Empty if the allowance runs out. The subject is then as it was.
std::optional<json::Array> take_steps(const Rule& rule, Subject& subject,
                                      const Allowance& allowance) {
  json::Object before;
  for (const auto* member : kChangeableMembers) {
    before[member] = subject.state[member];
  }
  json::Array steps;
  for (const Step& step : rule.steps) {
    if (allowance.is_spent()) {
      std::ranges::for_each(before,
                            [&](const auto& old) { subject.state[old.key()] = old.value(); });
      return std::nullopt;
    }
    json::Object change = step(subject);
    const std::string action(json::string_at(change, "action"));
    if (json::flag_at(subject.state, "is_outdated") &&
        (action == "set_type" || action == "set_field" || action == "assign")) {
      change["reason"] = "newer_version";
    }
    if (change.contains("reason")) {
      change["outcome"] = "skipped";
    } else {
      const bool has_changed = apply(change, subject);
      change["outcome"] = has_changed ? "applied" : "unchanged";
    }
    steps.push_back(std::move(change));
  }
  return steps;
}

}  // namespace

json::Array plan(std::span<const Rule> rules, Subject subject, Duration processor_time) {
  const Allowance allowance(processor_time);
  json::Array runs;
  std::vector<bool> has_run(rules.size());
  for (int depth = 1; depth <= kLongestChain + 1; ++depth) {
    std::vector<std::size_t> due;
    for (std::size_t i = 0; i < rules.size(); ++i) {
      if (!has_run[i] && std::ranges::all_of(rules[i].conditions, [&](const Condition& condition) {
            return allowance.is_spent() || condition.holds(subject);
          })) {
        has_run[i] = true;
        due.push_back(i);
      }
    }
    for (const std::size_t i : due) {
      const auto steps =
          depth > kLongestChain ? std::nullopt : take_steps(rules[i], subject, allowance);
      const auto* why_not = allowance.is_spent() ? "too_slow" : "chain_too_deep";
      runs.push_back(json::Object{{"run_id", Uuid::generate().text()},
                                  {"rule_id", rules[i].id.text()},
                                  {"depth", depth},
                                  {"status", steps ? "completed" : why_not},
                                  {"steps", steps.value_or(json::Array())}});
    }
    if (due.empty()) {
      break;
    }
  }
  return runs;
}

json::Object dry_run(const Rule& rule, Subject subject) {
  const Allowance allowance(kProcessorTime);
  json::Object conditions;
  bool matches = true;
  for (const Condition& condition : rule.conditions) {
    const bool holds = condition.holds(subject);
    conditions[condition.name] = holds;
    matches = matches && holds;
  }
  const auto taken = matches ? take_steps(rule, subject, allowance) : json::Array();
  json::Array steps;
  for (json::Value& step : taken.value_or(json::Array())) {
    json::Object& shown = steps.emplace_back(json::Object()).as_object();
    for (const auto* member : {"action", "field", "value", "outcome", "reason"}) {
      shown[member] = step.as_object()[member];
    }
  }
  json::Object document;
  for (const auto* member : kChangeableMembers) {
    document[member] = subject.state[member];
  }
  json::Object& fields = document["fields"].as_object();
  for (auto* field = fields.begin(); field != fields.end();) {
    field = field->value().is_null() ? fields.erase(field) : field + 1;
  }
  return {{"matches", matches},
          {"too_slow", !taken},
          {"conditions", conditions},
          {"steps", steps},
          {"document", document}};
}

}  // namespace aid::rules
