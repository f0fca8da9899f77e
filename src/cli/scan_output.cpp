#include "cli/scan_output.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "client/local_file.h"

namespace aid::cli {
namespace {

// A tree lists so many harmless members of one container. The JSON has them all.
constexpr std::size_t kMostListed = 10;

std::string cause_of(const scan::Outcome& outcome) {
  return outcome.threat.value_or(outcome.reason.value_or(""));
}

class Tree {
 public:
  explicit Tree(const Examined& examined)
      : parts_(examined.report.parts),
        outcomes_(scan::outcomes_of(examined.report)),
        held_(parts_.size()),
        members_(parts_.size()),
        is_notable_(parts_.size()) {
    for (const auto [kind, part] : examined.findings) {
      held_[part].push_back(formats::kFindingNames.at(std::to_underlying(kind)));
    }
    if (examined.decision.reason == "content_not_allowed") {
      outcomes_[examined.decision.part] = examined.decision;
    }
    // Parts without a name are left out, and theirs take their place.
    for (std::size_t i = parts_.size(); i-- > 1;) {
      is_notable_[i] =
          is_notable_[i] || outcomes_[i].verdict != Verdict::kClean || !held_[i].empty();
      is_notable_[parts_[i].parent] = is_notable_[parts_[i].parent] || is_notable_[i];
      std::size_t outer = parts_[i].parent;
      while (outer > 0 && parts_[outer].name.empty()) {
        outer = parts_[outer].parent;
      }
      if (!parts_[i].name.empty()) {
        members_[outer].push_back(i);
      } else if (outcomes_[outer].verdict == Verdict::kClean) {
        outcomes_[outer] = outcomes_[i];
      }
    }
  }

  [[nodiscard]] std::string draw() const {
    std::string text;
    std::vector<Row> open = rows_under(0, std::string(kIndent, ' '));
    while (!open.empty()) {
      const Row row = std::move(open.back());
      open.pop_back();
      text += row.line;
      if (row.part > 0) {
        std::ranges::move(rows_under(row.part, row.indent), std::back_inserter(open));
      }
    }
    return text;
  }

  // What ends the line of a part.
  [[nodiscard]] std::string findings_in(std::size_t part) const {
    return held_[part].empty() ? "" : fmt::format("  [{}]", fmt::join(held_[part], ", "));
  }

  static constexpr std::size_t kIndent = 13;

 private:
  struct Row {
    std::string line;
    std::size_t part = 0;
    std::string indent;
  };

  // The last first.
  [[nodiscard]] std::vector<Row> rows_under(std::size_t outer, const std::string& indent) const {
    const std::vector<std::size_t>& members = members_[outer];
    std::vector<std::size_t> listed;
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (is_notable_[members[i]] || members.size() - i <= kMostListed) {
        listed.push_back(members[i]);
      }
    }
    std::vector<Row> rows;
    if (listed.size() < members.size()) {
      rows.push_back({fmt::format("{}└─ and {} more\n", indent, members.size() - listed.size())});
    }
    for (const std::size_t index : listed) {
      const scan::Part& part = parts_[index];
      const std::string cause = cause_of(outcomes_[index]);
      const bool is_last = rows.empty();
      rows.push_back({fmt::format("{}{}─ {}  ({}{}{}){}{}{}\n", indent, is_last ? "└" : "├",
                                  client::presentable(part.name), part.media_type,
                                  part.media_type.empty() ? "" : ", ", format_size(part.size),
                                  cause.empty() ? "" : "  ", cause, findings_in(index)),
                      index, indent + (is_last ? "   " : "│  ")});
    }
    return rows;
  }

  const std::vector<scan::Part>& parts_;
  std::vector<scan::Outcome> outcomes_;
  // The kinds of finding in each part.
  std::vector<std::vector<std::string_view>> held_;
  // The last first.
  std::vector<std::vector<std::size_t>> members_;
  std::vector<bool> is_notable_;
};

json::Array parts_as_json(std::string_view path, const scan::Report& report) {
  const std::vector<scan::Outcome> outcomes = scan::outcomes_of(report);
  json::Array parts;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const scan::Part& part = report.parts[i];
    parts.push_back(
        {{"parent", i == 0 ? json::Value() : json::Value(part.parent)},
         {"kind", part.is_fragments ? "fragments" : "file"},
         {"name", json::string_or_null(unless_empty(i == 0 ? own_name(path) : part.name))},
         {"media_type", json::string_or_null(unless_empty(part.media_type))},
         {"size", part.size},
         {"pixels", part.pixels > 0 ? json::Value(part.pixels) : json::Value()},
         {"sha256", json::string_or_null(unless_empty(part.sha256))},
         {"security_status", scan::status_of(outcomes[i].verdict)},
         {"reason", json::string_or_null(outcomes[i].reason)},
         {"threat", json::string_or_null(outcomes[i].threat)}});
  }
  return parts;
}

}  // namespace

std::string own_name(std::string_view path) {
  return client::presentable(path.substr(path.rfind('/') + 1));
}

json::Object scan_as_json(std::string_view path, const Result<Examined>& examined,
                          std::string_view engine) {
  json::Object line{{"name", is_utf8(path) ? std::string(path) : client::presentable(path)}};
  const json::Object verdict = scan::verdict_as_json(examined, engine);
  line.insert(verdict.begin(), verdict.end());
  if (!examined) {
    line["detail"] = examined.error().detail;
  }
  line["parts"] = examined ? parts_as_json(path, examined->report) : json::Array();
  return line;
}

std::string scan_as_tree(std::string_view path, const Result<Examined>& examined) {
  const auto line = [&](std::string_view status, const std::string& cause) {
    return fmt::format("{:{}}{}{}{}", status, Tree::kIndent, client::presentable(path),
                       cause.empty() ? "" : "  ", cause);
  };
  if (!examined) {
    const Error& error = examined.error();
    return line(scan::status_of(examined),
                error.detail.empty() ? std::string(error.code) : error.detail) +
           '\n';
  }
  const Tree tree(*examined);
  return line(scan::status_of(examined), cause_of(examined->decision)) + tree.findings_in(0) +
         '\n' + tree.draw();
}

}  // namespace aid::cli
