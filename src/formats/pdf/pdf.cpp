#include "formats/pdf/pdf.h"

#include <algorithm>
#include <map>
#include <qpdf/Pipeline.hh>
#include <qpdf/QPDF.hh>
#include <qpdf/QPDFExc.hh>
#include <qpdf/QPDFWriter.hh>
#include <qpdf/QUtil.hh>
#include <set>
#include <stdexcept>

#include "formats/findings/findings.h"
#include "formats/pdf/actions.h"
#include "formats/pdf/pixels.h"
#include "formats/pdf/syntax.h"
#include "formats/pictures/pictures.h"
#include "formats/unpack.h"

namespace aid::formats {
namespace {

using Object = QPDFObjectHandle;

// Every filter but those of pictures.
constexpr auto kDecodeLevel = qpdf_dl_specialized;

bool holds(Bytes bytes, Bytes part) {
  return bytes.find(part) != Bytes::npos;
}

class IntoSink final : public Pipeline {
 public:
  explicit IntoSink(Sink sink) : Pipeline("sink", nullptr), sink_(std::move(sink)) {}

  void write(const unsigned char* data, std::size_t size) override {
    if (!sink_(bytes_at(data, size))) {
      throw std::runtime_error("a limit is reached");
    }
  }
  void finish() override {}

 private:
  Sink sink_;
};

// What streams are, whatever they call themselves, by what refers to them; and the strings.
class Uses {
 public:
  explicit Uses(std::vector<Object> objects) : open_(std::move(objects)) {
    while (!open_.empty()) {
      Object object = open_.back().isStream() ? open_.back().getDict() : open_.back();
      open_.pop_back();
      if (object.isArray()) {
        for (const Object& item : object.getArrayAsVector()) {
          visit(item, true);
        }
      } else if (object.isDictionary()) {
        dictionaries.push_back(object);
        for (const auto& [key, value] : object.getDictAsMap()) {
          visit_member(object, key, value);
        }
      } else if (object.isString()) {
        strings.push_back(object);
      }
    }
  }

  // With the name of each attachment.
  std::map<QPDFObjGen, std::string> files;
  std::set<QPDFObjGen> not_pictures;
  std::vector<Object> strings;
  std::vector<Object> dictionaries;

 private:
  void visit(const Object& value, bool is_no_picture) {
    if (!value.isIndirect()) {
      open_.push_back(value);
    } else if (is_no_picture) {
      not_pictures.insert(value.getObjGen());
    }
  }

  void visit_member(Object& dictionary, const std::string& key, Object value) {
    constexpr Bytes kReadAsData =
        "/Contents /Metadata /XFA /FontFile /FontFile2 /FontFile3 /ToUnicode /Encoding /N /Sound "
        "/3DD /OnInstantiate /V /RV /RC /DestOutputProfile /JBIG2Globals ";
    visit(value, holds(kReadAsData, key + ' '));
    if (key == "/JS") {
      files.emplace(value.getObjGen(), "");
    } else if (key == "/EF" && value.isDictionary()) {
      Object name = dictionary.getKey(dictionary.hasKey("/UF") ? "/UF" : "/F");
      for (const auto& [platform, file] : value.getDictAsMap()) {
        files[file.getObjGen()] = name.isString() ? name.getUTF8Value() : "";
      }
    }
  }

  std::vector<Object> open_;
};

// Zero for another stream than a picture.
std::uint64_t declared_pixels(Object dictionary) {
  const auto side = [&](const char* key) {
    const double length =
        dictionary.getKey(key).isNumber() ? dictionary.getKey(key).getNumericValue() : 0;
    return static_cast<std::uint64_t>(std::clamp<double>(length, 0, UINT32_MAX));
  };
  return dictionary.getKey("/Subtype").isNameAndEquals("/Image") ? side("/Width") * side("/Height")
                                                                 : 0;
}

// Older revisions of the format keep a password in a character set of one byte.
std::unique_ptr<QPDF> parse(Bytes bytes, Container& container) {
  // First none: a file that only restricts printing opens so for every reader.
  std::vector<std::string> passwords{""};
  if (!container.password().empty()) {
    const auto spellings = QUtil::possible_repaired_encodings(std::string(container.password()));
    passwords.insert(passwords.end(), spellings.begin(), spellings.end());
  }
  for (std::size_t place = 0;; ++place) {
    try {
      auto pdf = std::make_unique<QPDF>();
      pdf->setSuppressWarnings(true);
      pdf->processMemoryFile("", bytes.data(), bytes.size(), passwords[place].c_str());
      if (place > 0) {
        container.note_unlocked();
      }
      return pdf;
    } catch (const QPDFExc& error) {
      if (error.getErrorCode() != qpdf_e_password || place + 1 == passwords.size()) {
        throw;
      }
    }
  }
}

// A JPEG behind ASCII85 comes out as the JPEG.
void drop_picture_filter(Object dictionary) {
  Object filters = dictionary.getKey("/Filter");
  const int last = filters.isArray() ? filters.getArrayNItems() - 1 : 0;
  if (last > 0 && filters.getArrayItem(last).isName() &&
      holds("/DCTDecode /DCT /JPXDecode /JBIG2Decode /CCITTFaxDecode /CCF ",
            filters.getArrayItem(last).getName() + ' ')) {
    for (const char* key : {"/Filter", "/DecodeParms"}) {
      if (Object list = dictionary.getKey(key); list.isArray() && list.getArrayNItems() > last) {
        list = list.shallowCopy();
        list.eraseItem(last);
        dictionary.replaceKey(key, list);
      }
    }
  }
}

class Document {
 public:
  Document(Bytes bytes, Container& container)
      : bytes_(bytes),
        container_(container),
        pdf_(parse(bytes, container)),
        objects_(pdf_->getAllObjects()) {}

  void unpack() {
    if (pdf_->isEncrypted()) {
      decrypt();
      return;
    }
    std::vector<Object> roots = objects_;
    roots.push_back(pdf_->getTrailer());
    Uses uses(std::move(roots));
    container_.find(pdf::find_in_objects(uses.dictionaries, bytes_));
    for (Object object : objects_) {
      if (object.isStream() && !container_.is_stopped()) {
        unpack_stream(object, uses);
      }
    }
    // Names and strings can be written in hexadecimal, or with escapes.
    for (Object object : objects_) {
      container_.write((object.isStream() ? object.getDict() : object).unparseResolved() + '\n');
    }
    container_.end_fragment();
    for (Object& string : uses.strings) {
      constexpr std::size_t kShortest = 16;
      if (const std::string value = string.getStringValue();
          value.size() >= kShortest && string.unparseResolved().size() != value.size() + 2) {
        container_.write(value);
        container_.end_fragment();
      }
    }
  }

  // The encryption dictionaries in its bytes, other than the one that it was opened with.
  [[nodiscard]] std::vector<std::size_t> other_encryption() {
    Coverage streams;
    for (Object object : objects_) {
      streams.cover(object.isStream() ? stored_bytes_of(object) : Bytes());
    }
    std::vector<std::size_t> found = pdf::find_encryption(bytes_, streams);
    if (pdf_->isEncrypted()) {
      const qpdf_offset_t start = pdf_->getTrailer().getKey("/Encrypt").getParsedOffset();
      const auto own = std::lower_bound(
          found.begin(), found.end(), static_cast<std::size_t>(std::max<qpdf_offset_t>(start, 0)));
      found.erase(own, own + (own == found.end() ? 0 : 1));
    }
    return found;
  }

 private:
  [[nodiscard]] Bytes stored_bytes_of(Object stream) const {
    Object length = stream.getDict().getKey("/Length");
    return slice(bytes_, stream.getParsedOffset(), length.isInteger() ? length.getIntValue() : 0);
  }

  // A whole copy and not only its streams, because engines have signatures for PDF's structure.
  void decrypt() {
    for (Object object : objects_) {
      container_.cover(object.isStream() ? stored_bytes_of(object) : bytes_.substr(0, 0));
    }
    // These would stay in the copy, unreferenced, and look like a revision that is still encrypted.
    const QPDFObjGen dictionary = pdf_->getTrailer().getKey("/Encrypt").getObjGen();
    for (Object object : objects_) {
      if (object.getObjGen() == dictionary) {
        pdf_->replaceObject(dictionary, Object::newNull());
      } else if (object.isStream()) {
        object.getDict().removeKey("/Encrypt");
      }
    }
    IntoSink output(container_.sink());
    QPDFWriter writer(*pdf_);
    writer.setOutputPipeline(&output);
    writer.setPreserveEncryption(false);
    writer.setPreserveUnreferencedObjects(true);
    writer.setStreamDataMode(qpdf_s_preserve);
    writer.setObjectStreamMode(qpdf_o_disable);
    writer.setStaticID(true);
    writer.write();
    container_.end_file({"", Obstacle::kNone, true});
    container_.note(Opening::kDecryptedPdf);
  }

  void unpack_stream(Object stream, const Uses& uses) {
    const auto file = uses.files.find(stream.getObjGen());
    const bool is_file = file != uses.files.end();
    Object dictionary = stream.getDict();
    const Bytes stored = stored_bytes_of(stream);
    const std::uint64_t declared = declared_pixels(dictionary);
    container_.note_pixels(declared);
    if (!is_file) {
      drop_picture_filter(dictionary);
    }
    bool decodes = false;
    stream.pipeStreamData(nullptr, &decodes, 0, kDecodeLevel, true);
    if (!is_file && (!decodes || dictionary.getKey("/Filter").isNull())) {
      container_.note_pixels(pixels_of(stored));
      return;
    }

    const bool is_picture = !is_file && uses.not_pictures.count(stream.getObjGen()) == 0 &&
                            declared > std::uint64_t{512} * 512;
    pdf::PixelWriter pixels(container_);
    IntoSink output(is_picture ? [&](Bytes piece) { return pixels.write(piece); }
                               : container_.sink());
    const bool whole = stream.pipeStreamData(&output, &decodes, 0, kDecodeLevel, true);
    pixels.finish();
    container_.cover(slice(stored, 0, whole ? stored.size() : 1));
    if (!is_file) {
      // Readers show a page as far as it decodes, and that much is what we have.
      container_.note_pixels(pixels_of(container_.end_fragment()));
      return;
    }
    const Obstacle if_whole = decodes || stored.empty() ? Obstacle::kNone : Obstacle::kUnsupported;
    container_.end_file({file->second, whole ? if_whole : Obstacle::kDamaged, true});
  }

  Bytes bytes_;
  Container& container_;
  std::unique_ptr<QPDF> pdf_;
  std::vector<Object> objects_;
};

// Readers differ in which trailer they believe, so one that says "not encrypted", or that needs no
// password, does not speak for the others. Each further dictionary must open its own revision.
Obstacle unpack_revisions(Bytes bytes, Container& container) {
  Document newest(bytes, container);
  const std::vector<std::size_t> dictionaries = newest.other_encryption();
  newest.unpack();
  for (const std::size_t dictionary : dictionaries) {
    const Bytes revision = bytes.substr(0, bytes.find("%%EOF", dictionary));
    try {
      Document earlier(revision, container);
      const std::vector<std::size_t> others = earlier.other_encryption();
      if (std::find(others.begin(), others.end(), dictionary) != others.end()) {
        return Obstacle::kEncrypted;
      }
      earlier.unpack();
    } catch (const std::exception&) {
      container.end_fragment();
      return Obstacle::kEncrypted;
    }
  }
  return Obstacle::kNone;
}

void open_document(Bytes bytes, Container& container) {
  // Then nothing in it is encoded, however broken it is.
  if (!holds(bytes, "obj")) {
    return;
  }
  try {
    container.report(unpack_revisions(bytes, container));
  } catch (const std::exception& error) {
    container.end_fragment();
    container.find(Findings::when(spells_out_a_script_action(bytes), Finding::kScript));
    // qpdf calls nothing unsupported but a way to encrypt.
    const auto* of_qpdf = dynamic_cast<const QPDFExc*>(&error);
    if (!pdf::find_encryption(bytes, {}).empty() ||
        (of_qpdf != nullptr && (of_qpdf->getErrorCode() == qpdf_e_password ||
                                of_qpdf->getErrorCode() == qpdf_e_unsupported ||
                                holds(of_qpdf->getObject(), "encryption")))) {
      container.report(Obstacle::kEncrypted);
    } else if (holds(bytes, "/Filter") || holds(bytes, "#")) {
      container.report(Obstacle::kDamaged);
    }
  }
}

// So that the search does not take the document's own header and trailers for those of another.
void cover_landmarks(Bytes document, Container& container) {
  container.cover(slice(document, document.find(kPdfHeader) == 0 ? 0 : document.size(), 1));
  for (const Bytes landmark : {kPdfRoot, kPdfTrailer, kPdfTableOffset}) {
    for (Bytes rest = document; !(rest = slice(rest, rest.find(landmark))).empty();) {
      container.cover(slice(rest, 0, 1));
      rest = slice(rest, 1);
    }
  }
}

}  // namespace

void open_pdf(Bytes bytes, Container& container) {
  bytes = slice(bytes, bytes.find(kPdfHeader));
  const bool is_alone = pdf::first_document(bytes).size() == bytes.size();
  // Read as one, documents in a row would have each other's objects and keys.
  const bool is_read_as_one = is_alone || pdf::find_encryption(bytes, {}).empty();
  if (is_read_as_one) {
    open_document(bytes, container);
  }
  cover_landmarks(bytes, container);
  for (Bytes rest = bytes; !is_alone && !rest.empty() && !container.is_stopped();) {
    const Bytes document = pdf::first_document(rest);
    container.add_slice(document, is_read_as_one || container.is_guess());
    container.cover(slice(document, 0, 1));
    rest = slice(rest, document.size());
  }
}

void carve_pdf(Bytes bytes, Container& container) {
  const Bytes document = pdf::first_document(bytes);
  container.add_slice(document, true);
  cover_landmarks(document, container);
}

void open_pdf_without_header(Bytes bytes, Container& container) {
  const Bytes all = container.surroundings();
  // Its objects may lie anywhere before the trailer, but not in a document that has ended.
  const Bytes before = slice(all, 0, bytes.data() - all.data());
  const std::size_t header = before.rfind(kPdfHeader);
  const Bytes document = slice(all, header == Bytes::npos ? 0 : before.find("%%EOF", header));
  // Without a stream it is a text about PDF. In a file of pages that holds a header, it is the end
  // of a document whose pages lie out of order, and which has come out whole.
  if (holds(all, "endstream") && !(is_paged(all) && holds(all, kPdfHeader))) {
    open_document(document.empty() ? all : document, container);
  }
  cover_landmarks(bytes, container);
}

}  // namespace aid::formats
