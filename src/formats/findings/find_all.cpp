#include <map>
#include <tuple>

#include "base/text.h"
#include "formats/file_names.h"
#include "formats/findings/findings.h"
#include "formats/part_tree.h"
#include "formats/registry.h"

namespace aid::formats {
namespace {

bool may_be_markup(Bytes bytes) {
  const Bytes text = without_byte_order_mark(bytes);
  const Bytes wide =
      slice(bytes, bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") ? 2 : 0);
  return has_at(text, text.find_first_not_of(" \t\r\n\f"), "<") ||
         has_at(wide, wide.find_first_not_of(" \t\r\n\f\0"sv), "<");
}

Markup markup_of(const Part& part) {
  if (part.is_page || is_name_of_a_page(part.name)) {
    return Markup::kPage;
  }
  return part.is_internal ? Markup::kOfADocument : Markup::kAny;
}

// Empty if this program lacks a library for it.
std::optional<Findings> find_in(const Part& part, Markup kind) {
  const Findings plain = find_in_plain_file(part.bytes, part.is_guess);
  if (part.bytes.starts_with("{\\rt")) {
    return plain | find_in_rtf(part.bytes);
  }
  if (kind != Markup::kPage && !may_be_markup(part.bytes)) {
    return plain;
  }
  const MarkupFinder find = markup_finder();
  return find == nullptr ? std::nullopt : std::optional(plain | find(part.bytes, kind));
}

}  // namespace

void find_all(PartTree& tree) {
  // Parts with the same bytes share their place. Only the first of them has been opened.
  std::map<std::pair<const char*, std::size_t>, Findings> by_opening;
  std::map<std::tuple<const char*, std::size_t, Markup, bool>, std::optional<Findings>> by_content;
  for (Part& part : tree.parts()) {
    if (part.is_fragments || part.bytes.empty()) {
      continue;
    }
    const Findings opened =
        by_opening.try_emplace({part.bytes.data(), part.bytes.size()}, part.findings).first->second;
    const Markup kind = markup_of(part);
    const auto [found, is_new] =
        by_content.try_emplace({part.bytes.data(), part.bytes.size(), kind, part.is_guess});
    if (is_new) {
      found->second = find_in(part, kind);
      tree.scratch().count_touched(part.bytes.size());
    }
    part.findings |= opened | found->second.value_or(Findings());
    if (!found->second) {
      tree.report(0, Obstacle::kTooLarge);
    }
  }
}

}  // namespace aid::formats
