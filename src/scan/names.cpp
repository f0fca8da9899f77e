#include "scan/names.h"

#include <algorithm>
#include <array>

#include "formats/file_names.h"

namespace aid::scan {
namespace {

using formats::Finding;
using formats::Findings;
using formats::is_among;

// Kinds of content. Within one, the extension may be wrong: programs open the file all the same.
enum Content : std::uint16_t {
  kUnknown = 1U << 0U,
  kPicture = 1U << 1U,
  kDrawing = 1U << 2U,
  kPdf = 1U << 3U,
  kOffice = 1U << 4U,
  kText = 1U << 5U,
  kZip = 1U << 6U,
  kArchive = 1U << 7U,
  kMedia = 1U << 8U,
  kProgram = 1U << 9U,
};

struct Promise {
  std::string_view extensions;
  unsigned allows = 0;
};

constexpr auto kPromises = std::to_array<Promise>({
    {" jpg jpeg jpe jfif png gif bmp tif tiff webp heic heif avif ", kPicture},
    {" svg ", kDrawing | kText},
    {" pdf ", kPdf},
    // Exports of many applications are text, HTML or RTF under the name of an old format.
    {" doc dot rtf xls xlt ", kOffice | kText | kUnknown},
    {" ppt pps pot ", kOffice | kText},
    {" docx docm dotx xlsx xlsm xlsb xltx pptx pptm ppsx odt ods odp odg ", kOffice},
    {" txt csv tsv md log json xml htm html eml ", kText | kDrawing | kUnknown},
    {" msg ", kOffice | kText | kUnknown},
    {" zip ", kZip | kArchive},
    {" 7z rar tar gz tgz bz2 xz zst ", kZip | kArchive | kUnknown},
    {" mp3 mp4 m4a m4v mov avi mkv webm wav ogg flac wmv ", kMedia | kUnknown},
});

// Also the ends of ordinary names, as in "offer from example.pl".
constexpr std::string_view kScriptsIfText = " sh bash zsh py pyw pl rb asp cgi ";

bool has_any(std::string_view type, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return type.contains(word); });
}

Content content_of(std::string_view type) {
  if (type == "image/svg+xml") {
    return kDrawing;
  }
  if (has_any(type, {"executable", "x-sharedlib", "x-mach-binary", "x-msi", "java-archive",
                     "android.package", "x-ms-shortcut"})) {
    return kProgram;
  }
  if (has_any(type, {"rtf", "msword", "vnd.ms-excel", "vnd.ms-word", "vnd.ms-powerpoint",
                     "vnd.ms-office", "vnd.ms-outlook", "officedocument", "opendocument",
                     "x-ole-storage", "cdfv2", "application/encrypted"})) {
    return kOffice;
  }
  if (type.starts_with("text/") || type.starts_with("message/") ||
      has_any(type, {"json", "xml", "csv", "mbox", "javascript"})) {
    return kText;
  }
  // The rarer types of these families rest on a few bytes, which a text may well start with.
  if (has_any(type, {"image/jp", "image/png", "image/apng", "image/gif", "bmp", "image/tiff",
                     "image/webp", "image/hei", "image/avif", "image/jxl",
                     "image/vnd.microsoft.icon", "photoshop"})) {
    return kPicture;
  }
  if (has_any(type,
              {"audio/mpeg", "audio/x-wav", "audio/flac", "audio/ogg", "audio/x-m4a", "video/mp4",
               "video/quicktime", "video/webm", "video/x-matroska", "video/x-msvideo"})) {
    return kMedia;
  }
  if (has_any(type, {"x-7z", "rar", "x-tar", "gzip", "x-bzip2", "x-xz", "zstd", "iso9660",
                     "cab-compressed"})) {
    return kArchive;
  }
  if (type == "application/pdf") {
    return kPdf;
  }
  return type == "application/zip" ? kZip : kUnknown;
}

const Promise* promise_of(std::string_view extension) {
  const auto* found = std::ranges::find_if(
      kPromises, [&](const Promise& promise) { return is_among(extension, promise.extensions); });
  return found == kPromises.end() ? nullptr : found;
}

}  // namespace

Findings find_in_name(std::string_view name, std::string_view media_type) {
  const std::string plain = formats::plain_name_of(name);
  const std::string extension = formats::extension_of(plain);
  const Content content = content_of(media_type);
  const bool is_script =
      is_among(extension, formats::kScriptExtensions) ||
      (is_among(extension, kScriptsIfText) && (content & (kText | kUnknown)) != 0);
  const bool is_program =
      is_among(extension, formats::kProgramExtensions) ||
      (extension == "com" && (content == kProgram || media_type.contains("dosexec")));

  // Programmers name a script for what it makes or reads, as in "report.xml.js".
  const std::string before = formats::extension_of(plain.substr(0, plain.rfind('.')));
  const bool is_disguised = (is_script || is_program) && promise_of(trim(before)) != nullptr &&
                            !is_among(before, " json xml md log htm html svg ");
  const Promise* promise = promise_of(extension);
  const bool breaks_promise =
      promise != nullptr && !media_type.empty() && (promise->allows & content) == 0;
  // U+202E makes "cv", itself and "fdp.exe" read as "cvexe.pdf".
  const bool has_override = name.contains(std::string{'\xe2', '\x80', '\xae'});
  return Findings::when(is_script, Finding::kScript) |
         Findings::when(is_program, Finding::kProgram) |
         Findings::when(is_disguised || breaks_promise || has_override, Finding::kNameMismatch);
}

}  // namespace aid::scan
