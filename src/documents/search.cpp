#include "documents/search.h"

#include <fmt/format.h>

#include "base/map.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/words.h"

namespace aid::documents {
namespace {

constexpr std::size_t kLongestQuery = 500;
constexpr std::size_t kWordsBefore = 8;
constexpr std::size_t kSnippetSize = 240;

using Span = std::pair<std::size_t, std::size_t>;

// As the term occurs in what `spaced` gives.
std::string needle_of(const Query::Term& term) {
  return fmt::format(" {}{}", fmt::join(term.words, " "), term.is_prefix ? "" : " ");
}

// How many words the longest term has that starts at this one.
std::size_t match_at(std::span<const Word> words, const Query& query) {
  std::size_t longest = 0;
  for (const Query::Term& term : query.terms) {
    const auto same = [&](const std::string& wanted, const Word& word) {
      return term.is_prefix && &wanted == &term.words.back() ? word.folded.starts_with(wanted)
                                                             : word.folded == wanted;
    };
    if (!term.is_excluded && term.words.size() <= words.size() &&
        std::ranges::equal(term.words, words.first(term.words.size()), same)) {
      longest = std::max(longest, term.words.size());
    }
  }
  return longest;
}

}  // namespace

Result<Query> Query::parse(std::string_view text) {
  if (!is_utf8(text) || count_characters(text) > kLongestQuery) {
    return fail(Fault::kInvalid, "invalid_parameter",
                fmt::format("q is up to {} characters of UTF-8.", kLongestQuery));
  }
  std::string typed = on_one_line(tidy_text(text));
  // Phones curl the quotes.
  for (const auto* quote : {"\u201c", "\u201d", "\u201e", "\u00ab", "\u00bb"}) {
    typed = replace_all(typed, quote, "\"");
  }
  Query query;
  for (std::string_view rest = typed; !rest.empty(); rest = trim(rest)) {
    // A minus before a digit is a sign.
    const bool is_excluded = rest.starts_with('-') && rest.size() > 1 && !is_digit(rest[1]);
    rest.remove_prefix(is_excluded ? 1 : 0);
    const auto [written, after] = rest.starts_with('"') ? cut(rest.substr(1), '"') : cut(rest, ' ');
    rest = after;
    if (auto words = map(words_of(written), &Word::folded); !words.empty()) {
      query.terms.push_back({.words = std::move(words),
                             .is_prefix = written.ends_with('*'),
                             .is_excluded = is_excluded});
    }
  }
  return query;
}

Snippet snippet_of(std::string_view passage, const Query& query) {
  const std::string line = on_one_line(passage);
  const std::vector<Word> words = words_of(line);
  std::vector<Span> found;
  std::size_t begin = 0;
  for (std::size_t i = 0; i < words.size();) {
    const std::size_t size = match_at(std::span(words).subspan(i), query);
    if (size > 0 && found.empty() && i > kWordsBefore) {
      begin = words[i - kWordsBefore].begin;
    }
    if (size > 0) {
      found.emplace_back(words[i].begin, words[i + size - 1].end);
    }
    i += std::max<std::size_t>(size, 1);
  }
  if (!found.empty() && found[0].first - begin > kSnippetSize / 2) {
    begin = character_start(line, found[0].first - kSnippetSize / 2);
  }
  std::size_t end = character_start(line, begin + kSnippetSize);
  if (const std::size_t space = line.rfind(' ', end);
      end < line.size() && space != std::string::npos && space > begin + kSnippetSize * 3 / 4) {
    end = space;
  }

  Snippet snippet{.text = fmt::format("{}{}{}", begin > 0 ? "\u2026" : "",
                                      line.substr(begin, end - begin),
                                      end < line.size() ? "\u2026" : "")};
  const auto place = [&](std::size_t offset) {
    return (begin > 0 ? 1 : 0) +
           count_characters(line.substr(begin, std::min(offset, end) - begin));
  };
  for (const auto& [from, to] : found) {
    if (from < end) {
      snippet.highlights.emplace_back(place(from), place(to));
    }
  }
  return snippet;
}

Result<std::vector<Hit>> search(db::Database& database, WorkspaceId workspace, const Query& query,
                                const json::Object& filter, std::size_t offset, std::size_t limit) {
  std::vector<std::string> lexemes;
  std::vector<std::string> needles;
  std::vector<std::string> excluded;
  for (const Query::Term& term : query.terms) {
    (term.is_excluded ? excluded : needles).push_back(needle_of(term));
    for (const std::string& word : term.is_excluded ? std::vector<std::string>() : term.words) {
      lexemes.push_back(fmt::format("'{}'", word));
    }
    if (term.is_prefix && !term.is_excluded) {
      lexemes.back() += ":*";
    }
  }
  if (lexemes.empty()) {
    return {};
  }
  AID_LET(rows, database.call(
                    "search_documents",
                    {workspace, json::serialize(filter), fmt::to_string(fmt::join(lexemes, " & ")),
                     db::Param::array(needles), db::Param::array(excluded), offset, limit}));
  return map(rows, [&](const db::Row& row) {
    return Hit{.document = document_of({&row, 1}),
               .version = row.id<VersionId>("hit_version_id"),
               .rank = std::strtod(row.text("rank").c_str(), nullptr),
               .snippet = snippet_of(row.text("passage"), query)};
  });
}

}  // namespace aid::documents
