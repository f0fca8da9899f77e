#include <gsf/gsf.h>

#include <string>

#include "base/text.h"
#include "base/units.h"
#include "inspector/glib_object.h"
#include "inspector/openers.h"

namespace aid::inspector {
namespace {

// Excel says so in one of the first records.
bool has_file_password(Bytes records) {
  constexpr std::uint64_t kFilePass = 0x2F;
  constexpr std::uint64_t kEndOfGlobals = 0x0A;
  while (!records.empty() && number_at(records, 0, 2) != kEndOfGlobals) {
    if (number_at(records, 0, 2) == kFilePass) {
      return true;
    }
    records = slice(records, 4 + number_at(records, 2, 2));
  }
  return false;
}

// These names are part of the format: they are how Office itself finds the streams.
bool shows_encryption(std::string_view name, Bytes head) {
  constexpr std::uint64_t kWordEncrypted = 0x0100;
  constexpr std::uint64_t kPowerPointEncrypted = 0xF3D1C4DF;
  return name == "encryptedpackage" || name == "\tdrmcontent" ||
         (name == "worddocument" && (number_at(head, 10, 2) & kWordEncrypted) != 0) ||
         (name == "current user" && number_at(head, 12, 4) == kPowerPointEncrypted) ||
         ((name == "workbook" || name == "book") && has_file_password(head));
}

void copy_stream(GsfInput* stream, Yield& yield) {
  const char* name = gsf_input_name(stream);
  while (gsf_input_remaining(stream) > 0) {
    const bool is_head = gsf_input_tell(stream) == 0;
    const auto size = std::min<std::size_t>(gsf_input_remaining(stream), 64 * kKiB);
    const guint8* data = gsf_input_read(stream, size, nullptr);
    if (data == nullptr) {
      yield.report(Obstacle::kDamaged);
      break;
    }
    const Bytes piece(reinterpret_cast<const char*>(data), size);
    if (is_head && shows_encryption(to_lower(name == nullptr ? "" : name), piece)) {
      yield.report(Obstacle::kEncrypted);
    }
    if (!yield.append(piece)) {
      break;
    }
  }
  yield.keep_file();
}

}  // namespace

void prepare_compound_files() {
  gsf_init();
}

void open_compound_file(Bytes bytes, Yield& yield) {
  const Held<GsfInput> source(
      gsf_input_memory_new(unsigned_data(bytes), static_cast<gsf_off_t>(bytes.size()), FALSE));
  std::vector<Held<GsfInput>> open;
  open.emplace_back(as<GsfInput>(gsf_infile_msole_new(source.get(), nullptr), GSF_INPUT_TYPE));
  while (!open.empty() && !yield.stopped()) {
    const Held<GsfInput> entry = std::move(open.back());
    open.pop_back();
    if (!entry) {
      yield.report(Obstacle::kDamaged);
      continue;
    }
    auto* folder = as<GsfInfile>(entry.get(), GSF_INFILE_TYPE);
    const int children = folder == nullptr ? -1 : gsf_infile_num_children(folder);
    if (children < 0) {
      copy_stream(entry.get(), yield);
    }
    for (int i = 0; i < children; ++i) {
      open.emplace_back(gsf_infile_child_by_index(folder, i));
    }
  }
}

}  // namespace aid::inspector
