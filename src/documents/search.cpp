#include "documents/search.h"

#include <fmt/format.h>

#include <set>

#include "base/map.h"
#include "base/text.h"
#include "base/unicode.h"
#include "documents/words.h"

namespace aid::documents {
namespace {

constexpr std::size_t kLongestQuery = 500;
constexpr std::size_t kWordsBefore = 8;
constexpr std::size_t kSnippetSize = 240;

// As the term occurs in what `spaced` gives.
std::string needle_of(const Query::Term& term) {
  return fmt::format(" {}{}", fmt::join(term.words, " "), term.is_prefix ? "" : " ");
}

// Where a term occurs, in words.
struct Occurrence {
  std::size_t first = 0;
  std::size_t last = 0;
  const Query::Term* term = nullptr;
};

std::vector<Occurrence> find_terms(std::span<const Word> words, const Query& query) {
  std::vector<Occurrence> found;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto term = std::ranges::find_if(query.terms, [&](const Query::Term& one) {
      const auto same = [&](const std::string& wanted, const Word& word) {
        return one.is_prefix && &wanted == &one.words.back() ? word.folded.starts_with(wanted)
                                                             : word.folded == wanted;
      };
      return !one.is_excluded && one.words.size() <= words.size() - i &&
             std::ranges::equal(one.words, words.subspan(i, one.words.size()), same);
    });
    if (term != query.terms.end()) {
      found.push_back({.first = i, .last = i + term->words.size() - 1, .term = &*term});
      i = found.back().last;
    }
  }
  return found;
}

// A few words before the occurrence that has the most different terms close behind it.
std::size_t start_of_snippet(std::string_view line, const std::vector<Word>& words,
                             const std::vector<Occurrence>& found) {
  std::size_t best = 0;
  std::size_t most_terms = 0;
  for (auto one = found.begin(); one != found.end(); ++one) {
    std::set<const Query::Term*> terms;
    for (auto next = one; next != found.end() &&
                          words[next->first].begin < words[one->first].begin + kSnippetSize / 2;
         ++next) {
      terms.insert(next->term);
    }
    if (terms.size() > most_terms) {
      most_terms = terms.size();
      best = one->first;
    }
  }
  const std::size_t begin = best > kWordsBefore ? words[best - kWordsBefore].begin : 0;
  return found.empty() || words[best].begin - begin <= kSnippetSize / 2
             ? begin
             : character_start(line, words[best].begin - kSnippetSize / 2);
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
  const std::vector<Occurrence> found = find_terms(words, query);
  const std::size_t begin = start_of_snippet(line, words, found);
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
  for (const Occurrence& one : found) {
    if (const std::size_t from = words[one.first].begin; from >= begin && from < end) {
      snippet.highlights.emplace_back(place(from), place(words[one.last].end));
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
