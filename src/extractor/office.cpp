#include "extractor/office.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <pugixml.hpp>
#include <vector>

#include "base/text.h"
#include "base/units.h"
#include "extractor/picture.h"
#include "formats/archives/zip_entry.h"

namespace aid::extractor {
namespace {

constexpr std::size_t kLargestPart = 32 * kMiB;
constexpr std::size_t kMostOfAllParts = 128 * kMiB;
constexpr int kMostDepth = 200;

// By the start of their names, in the order in which they are read.
constexpr auto kTextParts = std::to_array<std::string_view>(
    {"word/header", "word/document", "word/footnotes", "word/endnotes", "word/comments.",
     "word/footer", "xl/workbook", "xl/worksheets/sheet", "ppt/slides/slide",
     "ppt/notesslides/notesslide", "content.xml", "styles.xml"});
constexpr std::string_view kSharedStrings = "xl/sharedstrings.xml";
constexpr auto kThumbnails = std::to_array<std::string_view>(
    {"thumbnails/thumbnail.png", "docprops/thumbnail.jpeg", "docprops/thumbnail.png"});

// So that slide10 comes after slide9.
struct InNaturalOrder {
  bool operator()(const std::string& a, const std::string& b) const {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  }
};
using Parts = std::map<std::string, std::string, InNaturalOrder>;

bool is_wanted(std::string_view name) {
  return name == kSharedStrings || std::ranges::count(kThumbnails, name) > 0 ||
         (name.ends_with(".xml") &&
          std::ranges::any_of(kTextParts, [&](auto start) { return name.starts_with(start); }));
}

Parts read_parts(std::string_view file, Extraction& extraction) {
  Parts parts;
  std::size_t total = 0;
  for (const formats::zip::Entry& entry : formats::zip::read_last_directory(file)) {
    const std::string name = to_lower(entry.name);
    const auto keep = [&](std::string_view piece) {
      std::string& part = parts[name];
      const std::size_t room = std::min(kLargestPart - part.size(), kMostOfAllParts - total);
      part += piece.substr(0, room);
      total += std::min(piece.size(), room);
      if (piece.size() > room) {
        extraction.summary.is_truncated = 1;
      }
      return piece.size() <= room;
    };
    if (is_wanted(name)) {
      formats::zip::decode_entry(entry, keep);
    }
  }
  return parts;
}

// Programs are free to choose their prefixes.
std::string_view local_name(std::string_view name) {
  return name.substr(name.rfind(':') + 1);
}

std::string_view attribute_of(pugi::xml_node node, std::string_view name) {
  for (const pugi::xml_attribute attribute : node.attributes()) {
    if (local_name(attribute.name()) == name) {
      return attribute.value();
    }
  }
  return "";
}

// Paragraphs and rows become lines, and the cells of a row are separated by tabs.
class Reader {
 public:
  // OpenDocument has text straight in its paragraphs. The other formats have it in `t` and `v`.
  explicit Reader(bool is_open_document) : is_open_document_(is_open_document) {}

  void learn_shared_strings(const std::string& part) {
    for (const pugi::xml_node item : parse(part).children()) {
      if (local_name(item.name()) == "si") {
        walk(item, 0, false);
        shared_.push_back(std::exchange(text_, {}));
      }
    }
  }

  std::string text_of(const std::string& part) {
    walk(parse(part), 0, false);
    return std::exchange(text_, {});
  }

 private:
  // Of a part that was cut short, pugixml keeps what it has read.
  pugi::xml_node parse(const std::string& part) {
    document_.load_buffer(part.data(), part.size(), pugi::parse_default | pugi::parse_ws_pcdata);
    return document_.document_element();
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
  void walk(pugi::xml_node parent, int depth, bool holds_text) {
    for (const pugi::xml_node node : parent.children()) {
      const std::string_view name = local_name(node.name());
      // Tab stops, phonetic guides, second copies for old readers, deleted text, and the marks of
      // notes.
      if (depth > kMostDepth || text_.size() > kMostText ||
          is_any_of(name, {"pPr", "rPh", "Fallback", "moveFrom", "tracked-changes", "note-citation",
                           "creator", "date"})) {
        continue;
      }
      open(node, name);
      if (node.type() != pugi::node_element) {
        text_ += holds_text ? replace_all(node.value(), "_x000D_", "") : "";
      } else if (name == "c" && attribute_of(node, "t") == "s") {
        add_shared(node);
      } else {
        walk(node, depth + 1,
             is_open_document_ ? holds_text || is_any_of(name, {"p", "h"})
                               : is_any_of(name, {"t", "v"}));
      }
      close(name);
    }
  }

  void open(pugi::xml_node node, std::string_view name) {
    constexpr std::size_t kWidestGap = 100;
    if (is_any_of(name, {"note", "annotation"})) {
      text_ += ' ';
    } else if (name == "sheet") {
      text_.append(attribute_of(node, "name")) += '\n';
    } else if (name == "row") {
      column_ = 0;
    } else if (name == "c") {
      // Empty cells are left out, and the next one says where it is, as in "C7".
      std::size_t column = 0;
      for (const char letter : attribute_of(node, "r").substr(0, 3)) {
        column = is_digit(letter) ? column : column * 26 + letter % 32;
      }
      column = std::max(column, column_ + 1);
      text_.append(std::min(column - std::exchange(column_, column) - 1, kWidestGap), '\t');
    }
  }

  void add_shared(pugi::xml_node cell) {
    for (const pugi::xml_node value : cell.children()) {
      if (const auto index = parse_unsigned(trim(value.child_value()));
          local_name(value.name()) == "v" && index && *index < shared_.size()) {
        text_ += shared_[*index];
      }
    }
  }

  void close(std::string_view name) {
    const auto drop_trailing = [&](std::string_view these) {
      text_.erase(text_.find_last_not_of(these) + 1);
    };
    if (is_any_of(name, {"c", "tc", "table-cell"})) {
      text_.resize(text_.size() - (text_.ends_with('\n') ? 1 : 0));
      text_ += '\t';
    } else if (is_any_of(name, {"row", "tr", "table-row"})) {
      drop_trailing("\t\n");
      text_ += '\n';
    } else if (is_any_of(name, {"p", "h", "br", "cr", "line-break"})) {
      text_ += '\n';
    } else if (name == "tab") {
      text_ += '\t';
    } else if (name == "noBreakHyphen") {
      text_ += '-';
    } else if (name == "s" && is_open_document_) {
      text_ += ' ';
    }
  }

  bool is_open_document_;
  pugi::xml_document document_;
  std::vector<std::string> shared_;
  std::string text_;
  std::size_t column_ = 0;
};

}  // namespace

void extract_office(std::string_view file, Extraction& extraction) {
  Parts parts = read_parts(file, extraction);
  Reader reader(parts.contains("content.xml"));
  if (const auto shared = parts.extract(std::string(kSharedStrings))) {
    reader.learn_shared_strings(shared.mapped());
  }
  extraction.summary.obstacle = Obstacle::kUnsupportedType;
  for (const std::string_view start : kTextParts) {
    for (const auto& [name, part] : parts) {
      if (name.starts_with(start)) {
        extraction.summary.obstacle = Obstacle::kNone;
        const std::string text = reader.text_of(part);
        extraction.add(trim(text).empty() ? "" : text);
      }
    }
  }
  for (const std::string_view name : kThumbnails) {
    if (const auto part = parts.find(std::string(name)); part != parts.end()) {
      extraction.preview = thumbnail_of(read_picture(part->second));
    }
  }
}

}  // namespace aid::extractor
