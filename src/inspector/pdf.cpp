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

// Whatever a stream calls itself, it is a file if a file specification or an action names it.
std::set<QPDFObjGen> files_among(std::vector<Object> open) {
  std::set<QPDFObjGen> files;
  const auto visit = [&](Object value) {
    if (!value.isIndirect()) {
      open.push_back(value);
    }
  };
  while (!open.empty()) {
    Object object = open.back().isStream() ? open.back().getDict() : open.back();
    open.pop_back();
    if (object.isArray()) {
      std::ranges::for_each(object.getArrayAsVector(), visit);
    } else if (object.isDictionary()) {
      for (auto [key, value] : object.getDictAsMap()) {
        visit(value);
        if (key == "/JS") {
          files.insert(value.getObjGen());
        } else if (key == "/EF" && value.isDictionary()) {
          for (auto [platform, file] : value.getDictAsMap()) {
            files.insert(file.getObjGen());
          }
        }
      }
    }
  }
  return files;
}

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
    const std::set<QPDFObjGen> files = files_among(objects);
    for (Object object : objects) {
      if (yield_.stopped()) {
        return;
      }
      if (object.isStream()) {
        unpack_stream(object, files.contains(object.getObjGen()));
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
    yield_.keep_file();
    yield_.note_decrypted_pdf();
  }

  void unpack_stream(Object stream, bool is_file) {
    Object dictionary = stream.getDict();
    const Bytes stored = stored_bytes_of(stream);
    bool decodes = false;
    stream.pipeStreamData(nullptr, &decodes, 0, kDecodeLevel, true);
    if (!is_file && (!decodes || dictionary.getKey("/Filter").isNull())) {
      return;
    }
    if (!is_file && is_large_picture(dictionary)) {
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
    yield_.keep_file();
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

}  // namespace

void open_pdf(Bytes bytes, Yield& yield) {
  if (yield.guessed()) {
    bytes = slice(bytes, 0, bytes.find("%PDF-", 1));
  }
  // Then nothing in it is encoded, however broken it is.
  if (!bytes.contains("obj")) {
    return;
  }
  try {
    Document(bytes, yield).unpack();
  } catch (const std::exception&) {
    yield.keep_fragment();
    if (bytes.contains("/Encrypt") && bytes.contains("startxref")) {
      yield.report(Obstacle::kEncrypted);
    } else if (bytes.contains("/Filter") || bytes.contains('#')) {
      yield.report(Obstacle::kDamaged);
    }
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
