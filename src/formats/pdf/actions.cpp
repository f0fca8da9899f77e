#include "formats/pdf/actions.h"

#include <optional>
#include <qpdf/Pipeline.hh>
#include <set>
#include <stdexcept>

#include "formats/findings/findings.h"

namespace aid::formats::pdf {
namespace {

using Object = QPDFObjectHandle;

constexpr std::size_t kLongestStockScript = 1U << 16U;
constexpr std::size_t kLongestForm = 1U << 25U;

class Collector final : public Pipeline {
 public:
  explicit Collector(std::size_t most) : Pipeline("collector", nullptr), most_(most) {}

  void write(const unsigned char* data, std::size_t size) override {
    if (text.append(bytes_at(data, size)).size() > most_) {
      throw std::length_error("it is too long");
    }
  }
  void finish() override {}

  std::string text;

 private:
  std::size_t most_;
};

// Of a string or a stream. Empty if it is too long or does not decode.
std::optional<std::string> text_of(Object object, std::size_t most) {
  if (!object.isStream()) {
    return object.isString() ? object.getUTF8Value() : "";
  }
  Collector collector(most);
  bool decodes = false;
  if (!object.pipeStreamData(&collector, &decodes, 0, qpdf_dl_specialized, true) || !decodes) {
    return std::nullopt;
  }
  return Object::newString(collector.text).getUTF8Value();
}

std::string kind_of(Object action) {
  return action.isDictionary() && action.getKey("/S").isName() ? action.getKey("/S").getName() : "";
}

class Search {
 public:
  void look_at(Object dictionary) {
    const std::string kind = kind_of(dictionary);
    has_seen_script_ = has_seen_script_ || kind == "/JavaScript";
    // Other dictionaries may have a font or a destination of this name.
    if (Object script = dictionary.getKey("/JS");
        (script.isString() || script.isStream()) && is_new(script, "/JS")) {
      const auto text = text_of(script, kLongestStockScript);
      findings_ |= Findings::when(!text || !is_stock_formatting(*text), Finding::kScript);
    }
    const bool links_to_script =
        kind == "/URI" && is_new(dictionary.getKey("/URI"), "/URI") &&
        matches(text_of(dictionary.getKey("/URI"), 0).value_or(""), R"(^\s*javascript:)");
    findings_ |= Findings::when(kind == "/Launch" || links_to_script, Finding::kScript) |
                 Findings::when(dictionary.getKey("/EF").isDictionary(), Finding::kEmbeddedFile);
    look_at_form(dictionary.getKey("/XFA"));
    follow(dictionary.getKey("/OpenAction"));
    if (Object events = dictionary.getKey("/AA"); events.isDictionary() && is_new(events, "/AA")) {
      for (const char* on_showing : {"/O", "/PO", "/PV"}) {
        follow(events.getKey(on_showing));
      }
    }
    // A stream whose data lies in another file.
    if (Object file = dictionary.getKey("/F");
        dictionary.hasKey("/Length") && (file.isString() || file.isDictionary())) {
      findings_ |= Finding::kExternalContent;
    }
  }

  // Readers repair a broken table of objects in different ways, and may find one that qpdf does
  // not.
  [[nodiscard]] Findings findings(Bytes bytes) const {
    return findings_ |
           Findings::when(!has_seen_script_ && spells_out_a_script_action(bytes), Finding::kScript);
  }

 private:
  // Any number of dictionaries may share one object.
  bool is_new(const Object& object, const char* use) {
    return !object.isIndirect() || seen_.emplace(object.getObjGen(), use).second;
  }

  void look_at_form(Object form) {
    if (form.isNull() || !is_new(form, "/XFA")) {
      return;
    }
    std::string xml;
    for (const Object& piece : form.isArray() ? form.getArrayAsVector() : std::vector{form}) {
      const auto text = Object(piece).isStream() && is_new(piece, "piece of /XFA")
                            ? text_of(piece, kLongestForm - std::min(kLongestForm, xml.size()))
                            : "";
      if (!text) {
        findings_ |= Finding::kScript;
        return;
      }
      xml += *text;
    }
    findings_ |= Findings::when(has_form_script(xml), Finding::kScript);
  }

  // An action that runs without a click, and those that follow it.
  void follow(const Object& first) {
    for (std::vector<Object> open{first}; !open.empty();) {
      Object action = open.back();
      open.pop_back();
      if (!is_new(action, "/Next")) {
        continue;
      }
      if (action.isArray()) {
        const std::vector<Object> items = action.getArrayAsVector();
        open.insert(open.end(), items.begin(), items.end());
      } else if (const std::string kind = kind_of(action); !kind.empty()) {
        findings_ |= Findings::when(kind == "/URI" || kind == "/GoToR" || kind == "/GoToE" ||
                                        kind == "/ImportData" || kind == "/SubmitForm",
                                    Finding::kExternalContent);
        open.push_back(action.getKey("/Next"));
      }
    }
  }

  Findings findings_;
  bool has_seen_script_ = false;
  std::set<std::pair<QPDFObjGen, Bytes>> seen_;
};

}  // namespace

Findings find_in_objects(const std::vector<QPDFObjectHandle>& dictionaries, Bytes bytes) {
  Search search;
  for (const Object& dictionary : dictionaries) {
    search.look_at(dictionary);
  }
  return search.findings(bytes);
}

}  // namespace aid::formats::pdf
