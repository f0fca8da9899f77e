#include <gsf/gsf.h>

#include <map>
#include <string>
#include <vector>

#include "base/text.h"
#include "base/units.h"
#include "formats/findings/findings.h"
#include "formats/glib_object.h"
#include "formats/office/ciphers.h"
#include "formats/office/encryption.h"
#include "formats/office/office.h"

namespace aid::formats {
namespace {

// A stream or a storage. Names are part of the format: they are how Office finds the streams.
struct Entry {
  Held<GsfInput> input;
  // In lower case.
  std::string name;
  // Of its storage, with a slash at the end.
  std::string folder;
  bool is_storage = false;

  [[nodiscard]] std::string path() const { return folder + gsf_input_name(input.get()); }
};

// Outlook keeps each property of a message, and of each of its recipients, in a stream.
bool is_property(const Entry& entry) {
  return entry.name.starts_with("__substg1.0_") || entry.name == "__properties_version1.0";
}

bool is_body(const Entry& entry) {
  return entry.name.starts_with("__substg1.0_1000") || entry.name.starts_with("__substg1.0_1009") ||
         entry.name.starts_with("__substg1.0_1013");
}

bool is_workbook(const Entry& entry) {
  return entry.name == "workbook" || entry.name == "book";
}

bool shows_encryption(const Entry& entry, Bytes head) {
  constexpr std::uint64_t kPowerPointEncrypted = 0xF3D1C4DF;
  return entry.name == "\tdrmcontent" ||
         (entry.name == "worddocument" && is_encrypted_document(head)) ||
         (entry.name == "current user" && number_at(head, 12, 4) == kPowerPointEncrypted) ||
         (is_workbook(entry) && is_encrypted_workbook(head));
}

// What the mere presence of an entry shows. A message's pictures and attachments are ordinary.
Findings find_by_name(const Entry& entry) {
  const std::string folder = '/' + to_lower(entry.folder);
  const bool is_object = entry.is_storage
                             ? folder.ends_with("/objectpool/") || entry.name.starts_with("mbd")
                             : entry.name == "\1ole10native";
  return Findings::when(folder.ends_with("/vba/") && entry.name == "dir", Finding::kMacro) |
         Findings::when(is_object && !folder.contains("/__attach"), Finding::kEmbeddedFile);
}

// By its class: a package, a patch or a transform of Windows Installer.
bool is_installer(Bytes file) {
  const Bytes root = slice(file, (number_at(file, 48, 4) + 1)
                                     << std::min<std::uint64_t>(number_at(file, 30, 2), 12));
  const std::uint64_t kind = number_at(root, 80, 4);
  return (kind == 0xC1084 || kind == 0xC1086 || kind == 0xC1082) &&
         has_at(root, 84, "\0\0\0\0\xc0\0\0\0\0\0\0\x46"sv);
}

class CompoundFile {
 public:
  CompoundFile(Bytes bytes, Container& container) : bytes_(bytes), container_(container) {
    const Held<GsfInput> source(
        gsf_input_memory_new(unsigned_data(bytes), std::ssize(bytes), FALSE));
    std::vector<Entry> open(1);
    open[0].input.reset(as<GsfInput>(gsf_infile_msole_new(source.get(), nullptr), GSF_INPUT_TYPE));
    while (!open.empty()) {
      Entry entry = std::move(open.back());
      open.pop_back();
      if (!entry.input) {
        container.report(Obstacle::kDamaged);
        continue;
      }
      auto* storage = as<GsfInfile>(entry.input.get(), GSF_INFILE_TYPE);
      const int children = storage == nullptr ? -1 : gsf_infile_num_children(storage);
      const bool is_root = gsf_input_name(entry.input.get()) == nullptr;
      for (int i = children - 1; i >= 0; --i) {
        open.push_back({.input = Held<GsfInput>(gsf_infile_child_by_index(storage, i)),
                        .folder = is_root ? "" : entry.path() + '/'});
      }
      if (!is_root) {
        entry.name = to_lower(gsf_input_name(entry.input.get()));
        entry.is_storage = children >= 0;
        places_[entry.folder + entry.name] = entries_.size();
        entries_.push_back(std::move(entry));
      }
    }
  }

  void unpack() {
    container_.find(Findings::when(is_installer(bytes_), Finding::kProgram));
    for (const Entry& entry : entries_) {
      container_.find(find_by_name(entry));
    }
    if (write_decrypted_copy()) {
      container_.note(Opening::kDecryptedOffice);
      return;
    }
    if (std::ranges::all_of(entries_,
                            [](const Entry& e) { return e.is_storage || is_property(e); })) {
      container_.note(Opening::kArchive);
    }
    for (const Entry& entry : entries_) {
      if (entry.name == "encryptedpackage") {
        decrypt_package(entry);
      } else if (!entry.is_storage && !container_.is_stopped()) {
        copy_stream(entry);
      }
    }
  }

 private:
  // By sectors, which libgsf hands out where they lie, so that they can be covered.
  bool read(const Entry& entry, const Sink& sink) {
    constexpr gsf_off_t kSectorSize = 512;
    GsfInput* stream = entry.input.get();
    gsf_input_seek(stream, 0, G_SEEK_SET);
    while (gsf_input_remaining(stream) > 0) {
      const std::size_t size = std::min(gsf_input_remaining(stream), kSectorSize);
      const guint8* data = gsf_input_read(stream, size, nullptr);
      if (data == nullptr) {
        return false;
      }
      const Bytes piece = bytes_at(data, size);
      if (std::less_equal()(bytes_.begin(), piece.begin()) &&
          std::less_equal()(piece.end(), bytes_.end())) {
        container_.cover(piece);
      }
      if (!sink(piece)) {
        break;
      }
    }
    return true;
  }

  std::string content_of(const Entry& entry, std::size_t most = SIZE_MAX) {
    std::string content;
    read(entry, [&](Bytes piece) { return content.append(piece).size() < most; });
    return content;
  }

  const Entry* sibling(const Entry& entry, const std::string& name) {
    const auto place = places_.find(entry.folder + name);
    return place == places_.end() ? nullptr : &entries_[place->second];
  }

  std::string beside(const Entry& entry, const std::string& name, std::size_t most = kMiB) {
    const Entry* found = sibling(entry, name);
    return found == nullptr ? "" : content_of(*found, most);
  }

  // The result of `open` with Excel's built-in password, or else with the upload's.
  auto with_a_password(const auto& open) {
    auto opened = open(kBuiltInPassword);
    if (!opened && !container_.password().empty()) {
      opened = open(container_.password());
      if (opened) {
        container_.note_unlocked();
      }
    }
    return opened;
  }

  Findings find_in_stream(const Entry& entry, Bytes stream) {
    if (entry.name == "worddocument") {
      return find_in_word_streams(stream, beside(entry, table_stream_of(stream), SIZE_MAX));
    }
    if (entry.name == "powerpoint document") {
      return find_in_presentation(stream);
    }
    const bool is_linked = entry.name == "\1ole" && (number_at(stream, 4, 1) & 1U) != 0;
    return is_workbook(entry) ? find_in_workbook(stream)
                              : Findings::when(is_linked, Finding::kExternalContent);
  }

  std::string name_of_attachment(const Entry& entry) {
    for (const std::string property : {"__substg1.0_3707", "__substg1.0_3704"}) {
      std::string name = utf8_from("UTF-16LE", beside(entry, property + "001f")) +
                         utf8_from("ISO-8859-1", beside(entry, property + "001e"));
      if (!name.empty()) {
        return name;
      }
    }
    return entry.path();
  }

  void copy_stream(const Entry& entry) {
    if (!read(entry, container_.sink())) {
      container_.report(Obstacle::kDamaged);
    }
    if (entry.name == "__substg1.0_37010102") {
      container_.end_file({.name = name_of_attachment(entry)});
    } else if (is_body(entry)) {
      container_.end_file();
    } else if (is_property(entry)) {
      container_.end_fragment();
    } else {
      const bool is_encrypted = shows_encryption(entry, container_.written());
      const Bytes stream = container_.end_file({.name = entry.path(), .is_internal = true});
      container_.report(is_encrypted ? Obstacle::kEncrypted : Obstacle::kNone);
      container_.find(is_encrypted ? Findings() : find_in_stream(entry, stream));
      if (entry.name == "\1ole10native") {
        open_packaged_file(slice(stream, 4), container_);
      }
    }
  }

  void decrypt_package(const Entry& entry) {
    const PackageCipher cipher = with_a_password(
        [&](Bytes password) { return package_cipher(beside(entry, "encryptioninfo"), password); });
    if (!cipher) {
      container_.report(Obstacle::kEncrypted);
      return;
    }
    const std::string package = content_of(entry);
    std::uint64_t left = number_at(package, 0, 8);
    Bytes rest = slice(package, 8);
    for (std::uint64_t number = 0; !rest.empty() && !container_.is_stopped(); ++number) {
      const std::string plain = cipher(number, slice(rest, 0, kPackageSegment));
      container_.write(slice(plain, 0, left));
      left -= std::min<std::uint64_t>(left, plain.size());
      rest = slice(rest, kPackageSegment);
    }
    container_.end_file({.is_verified = true});
    container_.note(Opening::kDecryptedOffice);
    container_.report(left > 0 ? Obstacle::kDamaged : Obstacle::kNone);
  }

  // The streams of a workbook or a document that a password opens.
  std::map<const Entry*, std::string> decrypt_streams() {
    std::map<const Entry*, std::string> decrypted;
    for (const Entry& entry : entries_) {
      if (is_workbook(entry) && is_encrypted_workbook(content_of(entry, 64 * kKiB))) {
        if (auto plain = with_a_password(
                [&](Bytes password) { return decrypt_workbook(content_of(entry), password); })) {
          decrypted[&entry] = std::move(*plain);
        }
      } else if (entry.name == "worddocument" && is_encrypted_document(content_of(entry, kKiB))) {
        const std::string table = table_stream_of(content_of(entry, kKiB));
        if (auto plain = with_a_password([&](Bytes password) {
              return decrypt_document({content_of(entry), beside(entry, table, SIZE_MAX),
                                       beside(entry, "data", SIZE_MAX)},
                                      password);
            })) {
          decrypted[&entry] = std::move(plain->document);
          decrypted[sibling(entry, table)] = std::move(plain->table);
          decrypted[sibling(entry, "data")] = std::move(plain->data);
        }
      }
    }
    return decrypted;
  }

  // A whole file and not only those streams, because engines find macros only in one.
  bool write_decrypted_copy() {
    const auto decrypted = decrypt_streams();
    if (decrypted.empty()) {
      return false;
    }

    const Held<GsfOutput> copy(gsf_output_memory_new());
    // The storages that are open, with the folder that their entries have.
    std::vector<std::pair<Held<GsfOutput>, std::string>> open;
    open.emplace_back(as<GsfOutput>(gsf_outfile_msole_new(copy.get()), GSF_OUTPUT_TYPE), "");
    bool is_whole = true;
    const auto close_last = [&] {
      is_whole = gsf_output_close(open.back().first.get()) != 0 && is_whole;
      open.pop_back();
    };
    for (const Entry& entry : entries_) {
      while (open.size() > 1 && open.back().second != entry.folder) {
        close_last();
      }
      open.emplace_back(
          gsf_outfile_new_child(as<GsfOutfile>(open.back().first.get(), GSF_OUTFILE_TYPE),
                                gsf_input_name(entry.input.get()), entry.is_storage ? TRUE : FALSE),
          entry.path() + '/');
      if (!entry.is_storage) {
        const Sink sink = [&](Bytes piece) {
          return gsf_output_write(open.back().first.get(), piece.size(), unsigned_data(piece)) != 0;
        };
        const auto plain = decrypted.find(&entry);
        is_whole = (plain == decrypted.end() ? read(entry, sink) : sink(plain->second)) && is_whole;
        close_last();
      }
    }
    while (!open.empty()) {
      close_last();
    }
    container_.write(bytes_at(
        gsf_output_memory_get_bytes(as<GsfOutputMemory>(copy.get(), GSF_OUTPUT_MEMORY_TYPE)),
        gsf_output_size(copy.get())));
    container_.end_file({.is_verified = true});
    container_.report(is_whole ? Obstacle::kNone : Obstacle::kDamaged);
    return true;
  }

  Bytes bytes_;
  Container& container_;
  // Each storage is followed by all that it holds.
  std::vector<Entry> entries_;
  // By folder and name.
  std::map<std::string, std::size_t> places_;
};

}  // namespace

void prepare_compound_files() {
  gsf_init();
  prepare_ciphers();
}

void open_compound_file(Bytes bytes, Container& container) {
  CompoundFile(bytes, container).unpack();
}

}  // namespace aid::formats
