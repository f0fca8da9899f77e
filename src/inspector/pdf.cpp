#include <qpdf/Pipeline.hh>
#include <qpdf/QPDF.hh>
#include <qpdf/QPDFExc.hh>
#include <qpdf/QPDFWriter.hh>
#include <set>
#include <stdexcept>

#include "inspector/openers.h"

namespace aid::inspector {
namespace {

using Object = QPDFObjectHandle;

// Every filter but those of pictures.
constexpr auto kDecodeLevel = qpdf_dl_specialized;

bool holds(Bytes bytes, Bytes part) {
  return bytes.find(part) != Bytes::npos;
}

class IntoYield final : public Pipeline {
 public:
  explicit IntoYield(Yield& yield) : Pipeline("yield", nullptr), yield_(yield) {}

  void write(const unsigned char* data, std::size_t size) override {
    if (!yield_.append({reinterpret_cast<const char*>(data), size})) {
      throw std::runtime_error("a limit is reached");
    }
  }
  void finish() override {}

 private:
  Yield& yield_;
};

// What streams are, whatever they call themselves, by what refers to them.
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
        for (const auto& [key, value] : object.getDictAsMap()) {
          visit_member(key, value);
        }
      }
    }
  }

  std::set<QPDFObjGen> files;
  std::set<QPDFObjGen> not_pictures;

 private:
  void visit(const Object& value, bool is_no_picture) {
    if (!value.isIndirect()) {
      open_.push_back(value);
    } else if (is_no_picture) {
      not_pictures.insert(value.getObjGen());
    }
  }

  void visit_member(const std::string& key, Object value) {
    constexpr Bytes kReadAsData =
        "/Contents /Metadata /XFA /FontFile /FontFile2 /FontFile3 /ToUnicode /Encoding /N /Sound "
        "/3DD /OnInstantiate /V /RV /RC /DestOutputProfile /JBIG2Globals ";
    visit(value, holds(kReadAsData, key + ' '));
    if (key == "/JS") {
      files.insert(value.getObjGen());
    } else if (key == "/EF" && value.isDictionary()) {
      for (const auto& [platform, file] : value.getDictAsMap()) {
        files.insert(file.getObjGen());
      }
    }
  }

  std::vector<Object> open_;
};

// The pixels of a scanned page are 25 MB, and would put ordinary documents over every limit.
bool is_large_picture(Object dictionary) {
  constexpr double kMostPixels = 512 * 512;
  const auto side = [&](const char* key) {
    return dictionary.getKey(key).isNumber() ? dictionary.getKey(key).getNumericValue() : 0;
  };
  return dictionary.getKey("/Subtype").isNameAndEquals("/Image") &&
         side("/Width") * side("/Height") > kMostPixels;
}

class Document {
 public:
  Document(Bytes bytes, Yield& yield) : bytes_(bytes), yield_(yield) {
    pdf_.setSuppressWarnings(true);
    // Without a password: a file that only restricts printing opens so for every reader.
    pdf_.processMemoryFile("", bytes.data(), bytes.size());
  }

  void unpack() {
    const std::vector<Object> objects = pdf_.getAllObjects();
    if (pdf_.isEncrypted()) {
      decrypt(objects);
      return;
    }
    const Uses uses(objects);
    for (Object object : objects) {
      if (yield_.stopped()) {
        return;
      }
      if (object.isStream()) {
        unpack_stream(object, uses);
      }
    }
    // Strings can be written in hexadecimal, or with escapes.
    for (Object object : objects) {
      yield_.append((object.isStream() ? object.getDict() : object).unparseResolved() + '\n');
      yield_.keep_fragment();
    }
  }

 private:
  [[nodiscard]] Bytes stored_bytes_of(Object stream) const {
    Object length = stream.getDict().getKey("/Length");
    return slice(bytes_, stream.getParsedOffset(), length.isInteger() ? length.getIntValue() : 0);
  }

  // A whole copy and not only its streams, because engines have signatures for PDF's structure.
  void decrypt(const std::vector<Object>& objects) {
    for (Object object : objects) {
      yield_.cover(object.isStream() ? stored_bytes_of(object) : bytes_.substr(0, 0));
    }
    IntoYield output(yield_);
    QPDFWriter writer(pdf_);
    writer.setOutputPipeline(&output);
    writer.setPreserveEncryption(false);
    writer.setPreserveUnreferencedObjects(true);
    writer.setStreamDataMode(qpdf_s_preserve);
    writer.setObjectStreamMode(qpdf_o_disable);
    writer.setStaticID(true);
    writer.write();
    yield_.keep_file(true);
    yield_.note_decrypted_pdf();
  }

  void unpack_stream(Object stream, const Uses& uses) {
    const bool is_file = uses.files.count(stream.getObjGen()) > 0;
    Object dictionary = stream.getDict();
    const Bytes stored = stored_bytes_of(stream);
    bool decodes = false;
    stream.pipeStreamData(nullptr, &decodes, 0, kDecodeLevel, true);
    if (!is_file && (!decodes || dictionary.getKey("/Filter").isNull())) {
      return;
    }
    if (!is_file && uses.not_pictures.count(stream.getObjGen()) == 0 &&
        is_large_picture(dictionary)) {
      yield_.cover(stored);
      return;
    }

    IntoYield output(yield_);
    const bool whole = stream.pipeStreamData(&output, &decodes, 0, kDecodeLevel, true);
    if (whole) {
      yield_.cover(stored);
    }
    if (!is_file) {
      // Readers show a page as far as it decodes, and that much is what we have.
      yield_.keep_fragment();
      return;
    }
    yield_.keep_file(whole);
    if (!whole) {
      yield_.report(Obstacle::kDamaged);
    } else if (!decodes && !stored.empty()) {
      yield_.report(Obstacle::kUnsupported);
    }
  }

  Bytes bytes_;
  Yield& yield_;
  QPDF pdf_;
};

Obstacle try_document(Bytes bytes, Yield& yield) {
  // Then nothing in it is encoded, however broken it is.
  if (!holds(bytes, "obj")) {
    return Obstacle::kNone;
  }
  try {
    Document(bytes, yield).unpack();
    return Obstacle::kNone;
  } catch (const std::exception& error) {
    yield.keep_fragment();
    // qpdf calls nothing unsupported but a way to encrypt.
    if (const auto* of_qpdf = dynamic_cast<const QPDFExc*>(&error);
        of_qpdf != nullptr && (of_qpdf->getErrorCode() == qpdf_e_password ||
                               of_qpdf->getErrorCode() == qpdf_e_unsupported ||
                               holds(of_qpdf->getObject(), "encryption"))) {
      return Obstacle::kEncrypted;
    }
    return Obstacle::kDamaged;
  }
}

}  // namespace

void open_pdf(Bytes bytes, Yield& yield) {
  // Where documents follow each other, qpdf would read only the last.
  const Bytes first = yield.guessed() ? slice(bytes, 0, bytes.find("%PDF-", 1)) : bytes;
  Obstacle obstacle = try_document(first, yield);
  if (obstacle == Obstacle::kDamaged && first.size() < bytes.size() && holds(first, "endobj")) {
    obstacle = try_document(bytes, yield);
  }
  if (obstacle != Obstacle::kDamaged || holds(bytes, "/Filter") || holds(bytes, "#")) {
    yield.report(obstacle);
  }
}

void open_stray_pdf_stream(Bytes bytes, Yield& yield) {
  const Bytes data = slice(bytes, bytes.find_first_not_of("\r\n", "stream"sv.size()));
  if (yield.first_gap(slice(data, 0, 1)).empty()) {
    return;
  }
  const Decoded stream =
      decode(Codec::kZlib, data, [&](Bytes piece) { return yield.append(piece); });
  yield.keep_fragment();
  yield.cover(slice(data, 0, stream.whole ? stream.consumed : 0));
}

}  // namespace aid::inspector
