#include <new>
#include <pugixml.hpp>
#include <vector>

#include "base/text.h"
#include "formats/file_names.h"
#include "formats/findings/findings.h"

namespace aid::formats {
namespace {

using enum Finding;

// A document may bind a namespace to any prefix.
Bytes local_name(Bytes name) {
  return name.substr(name.rfind(':') + 1);
}

Bytes attribute_of(pugi::xml_node element, Bytes name) {
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (local_name(attribute.name()) == name) {
      return attribute.value();
    }
  }
  return {};
}

// A comment or a CDATA section cuts it into several nodes.
std::string text_in(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node child : element.children()) {
    text += child.value();
  }
  return text;
}

// How one part of an OOXML package refers to another, or to something outside.
Findings find_in_relationship(pugi::xml_node element) {
  const Bytes uri = attribute_of(element, "Type");
  const std::string type = to_lower(uri.substr(uri.rfind('/') + 1));
  if (to_lower(trim(attribute_of(element, "TargetMode"))) != "external") {
    return Findings::when(is_among(type, " vbaproject xlmacrosheet xlintlmacrosheet "), kMacro) |
           Findings::when(is_among(type, " oleobject package control "), kEmbeddedFile);
  }
  // These are followed only on a click. A template or a picture on the author's own disk is usual.
  return Findings::when(!is_among(type, " hyperlink video audio media ") &&
                            (is_among(type, " oleobject externallinkpath subdocument frame ") ||
                             is_remote(attribute_of(element, "Target"))),
                        kExternalContent);
}

Findings find_in_formula(Bytes formula) {
  const std::string lower = to_lower(formula);
  // The last is how OpenDocument names a cell of another file.
  return Findings::when(lower.contains("=dde("), kScript) |
         Findings::when(
             lower.contains("webservice(") || (lower.contains("['") && lower.contains("'#")),
             kExternalContent);
}

// A data source that only its author's machine knows counts only if it is asked on opening.
bool is_fetched_from(pugi::xml_node source, Bytes name) {
  const std::string connection = to_lower(attribute_of(source, "connection"));
  const bool is_local = name == "textPr"
                            ? !is_remote(attribute_of(source, "sourceFile"))
                            : (connection.starts_with("dsn=") && !connection.contains("server")) ||
                                  connection == "data model connection";
  return !is_local || is_among(attribute_of(source.parent(), "refreshOnLoad"), " 1 true ");
}

Findings find_in_ooxml_element(pugi::xml_node element, Bytes name) {
  if (name == "Relationship") {
    return find_in_relationship(element);
  }
  if (name == "f") {
    return find_in_formula(text_in(element));
  }
  if (name == "attachedTemplate") {
    return Findings::when(is_remote(attribute_of(element, "val")), kExternalContent);
  }
  if (name == "fldSimple") {
    return find_in_field(attribute_of(element, "instr"));
  }
  if (is_among(name, " dbPr olapPr webPr textPr ")) {
    return Findings::when(is_fetched_from(element, name), kExternalContent);
  }
  return Findings::when(
      name == "ddeLink" || attribute_of(element, "action").starts_with("ppaction://program"),
      kScript);
}

Findings find_in_open_document_element(pugi::xml_node element, Bytes name) {
  const Bytes link = trim(attribute_of(element, "href"));
  if (name == "table-cell") {
    return find_in_formula(attribute_of(element, "formula"));
  }
  if (name == "event-listener") {
    return Findings::when(link.contains("script:") || !attribute_of(element, "macro-name").empty(),
                          kMacro) |
           Findings::when(attribute_of(element, "action") == "execute", kScript);
  }
  const bool leaves_package =
      link.starts_with("../") || link.starts_with('/') || link.contains(':');
  const bool is_fetched =
      is_among(name,
               " section-source table-source cell-range-source object object-ole "
               "floating-frame ")
          ? leaves_package
          : is_among(name, " image fill-image background-image auto-reload ") && is_remote(link);
  return Findings::when(is_among(name, " dde-connection-decl dde-source "), kScript) |
         Findings::when(is_fetched || name == "database-source-sql", kExternalContent) |
         Findings::when(name == "object-ole" && !leaves_package, kEmbeddedFile) |
         // The first is in a package, and the second in a document that is one XML file.
         Findings::when(is_among(name, " module source-code ") && !trim(text_in(element)).empty(),
                        kMacro);
}

class OfficeXml final : public pugi::xml_tree_walker {
 public:
  explicit OfficeXml(bool is_open_document) : is_open_document_(is_open_document) {}

  bool for_each(pugi::xml_node& node) override {
    const Bytes name = local_name(node.name());
    if (name == "instrText" && !fields_.empty()) {
      fields_.back() += text_in(node);
    } else if (name == "fldChar") {
      follow_field(attribute_of(node, "fldCharType"));
    } else if (node.type() == pugi::node_element) {
      findings_ |= find_in_ooxml_element(node, name) |
                   (is_open_document_ ? find_in_open_document_element(node, name) : Findings());
    }
    return true;
  }

  [[nodiscard]] Findings findings() {
    while (!fields_.empty()) {
      follow_field("end");
    }
    return findings_;
  }

 private:
  // An instruction may be cut into any number of runs, and may hold further fields.
  void follow_field(Bytes mark) {
    if (mark == "begin") {
      fields_.emplace_back();
    } else if (mark == "end" && !fields_.empty()) {
      findings_ |= find_in_field(fields_.back());
      fields_.pop_back();
    }
  }

  bool is_open_document_;
  std::vector<std::string> fields_;
  Findings findings_;
};

}  // namespace

Findings find_in_office_xml(Bytes xml, bool is_of_a_document) {
  // Most parts have none of these names, and need not be parsed. XML cannot escape a name.
  const char* of_open_document =
      "(?-i)[<:](?:dde-|module|source-code|event-listener|database-source)|href|formula\\s*=";
  const char* of_ooxml =
      R"((?-i)[<:](?:Relationship|instrText|fldSimple|ddeLink|attachedTemplate|(?:db|olap|web|text)Pr)\b)"
      R"(|WEBSERVICE\(|action\s*=\s*["'](?:ppaction://program|[^"']*&#))";
  const bool is_open_document =
      (xml.contains("urn:oasis:names:tc:opendocument:") || xml.contains("openoffice.org/2000/") ||
       (is_of_a_document && has_escaped_namespace(xml))) &&
      matches(xml, of_open_document);
  const bool may_be_ooxml =
      is_of_a_document || xml.contains("schemas.") || xml.contains("purl.oclc.org");
  if (!is_open_document && !(may_be_ooxml && matches(xml, of_ooxml))) {
    return {};
  }
  pugi::xml_document document;
  // What is parsed before a mistake still counts.
  if (document
          .load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata,
                       pugi::encoding_utf8)
          .status == pugi::status_out_of_memory) {
    std::get_new_handler()();
  }
  OfficeXml walker(is_open_document);
  document.traverse(walker);
  return walker.findings();
}

}  // namespace aid::formats
