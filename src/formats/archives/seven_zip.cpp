// 7-Zip's own library reads 7z and .Z files, and the ZIP methods that zlib and its like do not
// have. It comes with no headers, so the little that is used of its COM interface is declared here.
#include <dlfcn.h>
#include <sys/stat.h>

#include <array>
#include <bit>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "formats/archives/archives.h"
#include "formats/glib_object.h"

namespace aid::formats {
namespace {

using Status = std::int32_t;
constexpr Status kOk = 0;
constexpr auto kNoInterface = static_cast<Status>(0x80004002);
constexpr auto kAborted = static_cast<Status>(0x80004004);
constexpr auto kNotImplemented = static_cast<Status>(0x80004001);
constexpr auto kOutOfMemory = static_cast<Status>(0x8007000E);

struct Guid {
  std::uint32_t vendor = 0x23170F69;
  std::array<std::uint16_t, 2> product{0x40C1, 0x278A};
  std::array<std::uint8_t, 8> rest{};

  bool operator==(const Guid&) const = default;
};

constexpr Guid kZipHandler{.rest = {0x10, 0, 0, 1, 0x10, 1}};
constexpr Guid kCompressHandler{.rest = {0x10, 0, 0, 1, 0x10, 5}};
constexpr Guid k7zHandler{.rest = {0x10, 0, 0, 1, 0x10, 7}};
constexpr Guid kInArchive{.rest = {0, 0, 0, 6, 0, 0x60}};
constexpr Guid kSetProperties{.rest = {0, 0, 0, 6, 0, 3}};
constexpr Guid kGetPassword{.rest = {0, 0, 0, 5, 0, 0x10}};

struct Variant {
  enum Type : std::uint8_t { kText = 8, kBoolean = 11, kNumber = 19 };

  std::uint64_t type = 0;
  std::uint64_t value = 0;
};

enum Property : std::uint8_t { kPath = 3, kIsFolder = 6, kAttributes = 9, kIsEncrypted = 15 };

// Places in an object's table of methods.
enum Method : std::uint8_t {
  kQueryInterface = 0,
  kRelease = 2,
  kSet = 3,
  kOpen = 3,
  kGetProperty = 6,
  kExtract = 7,
};

template <typename... Arguments>
Status call(void* object, Method method, Arguments... arguments) {
  using Function = Status (*)(void*, Arguments...);
  return (*static_cast<Function**>(object))[method](object, arguments...);
}

using Object = std::unique_ptr<void, decltype([](void* object) { call(object, kRelease); })>;

struct Library {
  Status (*create_object)(const Guid*, const Guid*, void**) = nullptr;
  Status (*clear_variant)(Variant*) = nullptr;
  wchar_t* (*copy_string)(const wchar_t*) = nullptr;
};

Library& library() {
  static Library loaded;
  return loaded;
}

// The base of what the library calls back. The order of the virtual methods is its ABI, which has
// no destructor among them. They live on the stack, so references are not counted.
class Callback {
 public:
  virtual Status query_interface(const Guid& wanted, void** found) {
    *found = wanted == kGetPassword ? password_source : nullptr;
    return *found == nullptr ? kNoInterface : kOk;
  }
  virtual std::uint32_t add_reference() { return 2; }
  virtual std::uint32_t release() { return 1; }

  Callback* password_source = nullptr;
};

class Password : public Callback {
 public:
  explicit Password(Bytes utf8) {
    // The library keeps UTF-16 in characters of any width.
    const std::string wide = utf16_from_utf8(utf8);
    for (std::size_t at = 0; at < wide.size(); at += 2) {
      units_ += static_cast<wchar_t>(number_at(wide, at, 2));
    }
  }

  virtual Status get_password(wchar_t** password) {
    was_asked = true;
    if (units_.empty()) {
      return kAborted;
    }
    *password = library().copy_string(units_.c_str());
    return kOk;
  }

  bool was_asked = false;

 private:
  std::wstring units_;
};

class OpenProgress : public Callback {
 public:
  virtual Status set_total(const void* /*files*/, const void* /*bytes*/) { return kOk; }
  virtual Status set_completed(const void* /*files*/, const void* /*bytes*/) { return kOk; }
};

class Input : public Callback {
 public:
  explicit Input(std::vector<Bytes> pieces) : pieces_(std::move(pieces)) {}

  virtual Status read(char* buffer, std::uint32_t room, std::uint32_t* size) {
    std::uint64_t skipped = position_;
    std::size_t copied = 0;
    for (const Bytes piece : pieces_) {
      copied += slice(piece, skipped).copy(buffer + copied, room - copied);
      skipped -= std::min<std::uint64_t>(skipped, piece.size());
    }
    position_ += copied;
    if (size != nullptr) {
      *size = static_cast<std::uint32_t>(copied);
    }
    return kOk;
  }

  virtual Status seek(std::int64_t offset, std::uint32_t origin, std::uint64_t* position) {
    std::uint64_t from = origin == SEEK_CUR ? position_ : 0;
    for (const Bytes piece : pieces_) {
      from += origin == SEEK_END ? piece.size() : 0;
    }
    position_ = from + offset;
    if (position != nullptr) {
      *position = position_;
    }
    return kOk;
  }

 private:
  std::vector<Bytes> pieces_;
  std::uint64_t position_ = 0;
};

class Output : public Callback {
 public:
  explicit Output(Sink sink) : sink_(std::move(sink)) {}

  virtual Status write(const char* data, std::uint32_t size, std::uint32_t* taken) {
    if (taken != nullptr) {
      *taken = size;
    }
    return sink_({data, size}) ? kOk : kAborted;
  }

 private:
  Sink sink_;
};

// Is told of each item's end. False stops the extraction.
using OnItem = std::function<bool(std::uint32_t index, Obstacle)>;

class Extraction : public Callback {
 public:
  Extraction(Sink sink, OnItem on_item) : output_(std::move(sink)), on_item_(std::move(on_item)) {}

  virtual Status set_total(std::uint64_t /*bytes*/) { return kOk; }
  virtual Status set_completed(const void* /*bytes*/) { return kOk; }
  virtual Status get_stream(std::uint32_t index, Callback** stream, std::int32_t /*mode*/) {
    index_ = index;
    is_open_ = true;
    *stream = &output_;
    return kOk;
  }
  virtual Status prepare(std::int32_t /*mode*/) { return kOk; }
  virtual Status set_result(std::int32_t result) {
    constexpr std::array kKnown{Obstacle::kNone, Obstacle::kUnsupported};
    return end_item(result == 0 || result == 1 ? kKnown.at(result) : Obstacle::kDamaged) ? kOk
                                                                                         : kAborted;
  }

  bool end_item(Obstacle obstacle) {
    return !std::exchange(is_open_, false) || on_item_(index_, obstacle);
  }

 private:
  Output output_;
  OnItem on_item_;
  std::uint32_t index_ = 0;
  bool is_open_ = false;
};

Obstacle obstacle_of(Status status) {
  switch (status) {
    case kOk:
      return Obstacle::kNone;
    case kOutOfMemory:
      return Obstacle::kTooLarge;
    case kNotImplemented:
      return Obstacle::kUnsupported;
    default:
      return Obstacle::kDamaged;
  }
}

class Reader {
 public:
  Reader(const Guid& handler, std::initializer_list<Bytes> pieces, Bytes password = {})
      : input_(pieces), password_(password), has_password_(!password.empty()) {
    void* created = nullptr;
    if (library().create_object != nullptr) {
      library().create_object(&handler, &kInArchive, &created);
    }
    archive_.reset(created);
  }

  [[nodiscard]] Obstacle extract_all(const Sink& sink, const OnItem& on_item) {
    if (!archive_) {
      return Obstacle::kUnsupported;
    }
    forbid_threads();
    OpenProgress progress;
    Extraction extraction(sink, on_item);
    progress.password_source = &password_;
    // Without one, the library marks each locked item and goes on with the others.
    extraction.password_source = has_password_ ? &password_ : nullptr;
    const std::uint64_t latest_start = 0;
    Status status = call(archive_.get(), kOpen, &input_, &latest_start, &progress);
    if (status == kOk) {
      status = call(archive_.get(), kExtract, nullptr, UINT32_MAX, 0, &extraction);
    }
    const Obstacle obstacle =
        password_.was_asked && status != kOk ? Obstacle::kEncrypted : obstacle_of(status);
    extraction.end_item(obstacle);
    return obstacle;
  }

  [[nodiscard]] bool has_used_password() const { return has_password_ && password_.was_asked; }

  [[nodiscard]] std::uint32_t number(std::uint32_t index, Property property) const {
    Variant value;
    call(archive_.get(), kGetProperty, index, std::uint32_t{property}, &value);
    return static_cast<std::uint32_t>(value.value);
  }

  [[nodiscard]] bool flag(std::uint32_t index, Property property) const {
    return static_cast<std::uint16_t>(number(index, property)) != 0;
  }

  // Windows has a flag for it. The mode of a Unix file lies in the upper half.
  [[nodiscard]] bool is_link(std::uint32_t index) const {
    constexpr std::uint32_t kReparsePoint = 0x400;
    constexpr std::uint32_t kHasUnixMode = 0x8000;
    const std::uint32_t attributes = number(index, kAttributes);
    return (attributes & kHasUnixMode) != 0 ? S_ISLNK(attributes >> 16U)
                                            : (attributes & kReparsePoint) != 0;
  }

  [[nodiscard]] std::string name(std::uint32_t index) const {
    Variant path;
    call(archive_.get(), kGetProperty, index, std::uint32_t{kPath}, &path);
    std::string utf16;
    if (static_cast<std::uint16_t>(path.type) == Variant::kText) {
      for (const wchar_t unit : std::wstring_view(std::bit_cast<const wchar_t*>(path.value))) {
        utf16 += little_endian(unit, 2);
      }
    }
    library().clear_variant(&path);
    return utf8_from("UTF-16LE", utf16);
  }

 private:
  // A confined process cannot start one. Each handler refuses the setting that it does not know.
  void forbid_threads() {
    void* found = nullptr;
    call(archive_.get(), kQueryInterface, &kSetProperties, &found);
    const Object settings(found);
    constexpr std::array kNames{L"mt", L"mtf"};
    constexpr std::array kValues{Variant{.type = Variant::kNumber, .value = 1},
                                 Variant{.type = Variant::kBoolean, .value = 0}};
    if (settings) {
      call(settings.get(), kSet, kNames.data(), kValues.data(), std::uint32_t{kNames.size()});
    }
  }

  Input input_;
  Password password_;
  bool has_password_;
  Object archive_;
};

}  // namespace

void prepare_seven_zip() {
  void* handle = dlopen(AID_SEVEN_ZIP, RTLD_NOW | RTLD_LOCAL);
  const auto function = [&]<typename Function>(const char* name, Function& pointer) {
    pointer = handle == nullptr ? nullptr : reinterpret_cast<Function>(dlsym(handle, name));
    return pointer != nullptr;
  };
  // Older ones have a destructor in every table of methods, and cannot be asked.
  constexpr std::uint32_t kInterfaceType = 0;
  Status (*get_property)(std::uint32_t, Variant*) = nullptr;
  Variant has_destructors;
  if (!function("GetModuleProp", get_property) ||
      get_property(kInterfaceType, &has_destructors) != kOk ||
      static_cast<std::uint32_t>(has_destructors.value) != 0 ||
      !function("VariantClear", library().clear_variant) ||
      !function("SysAllocString", library().copy_string) ||
      !function("CreateObject", library().create_object)) {
    throw std::runtime_error(AID_SEVEN_ZIP
                             " is missing or older than 7-Zip 23: install or upgrade its package");
  }
}

void open_7z(Bytes bytes, Container& container) {
  Reader reader(k7zHandler, {bytes}, container.password());
  const Obstacle obstacle =
      reader.extract_all(container.sink(), [&](std::uint32_t index, Obstacle of_item) {
        const std::string name = reader.name(index);
        const bool is_unsafe = reader.is_link(index) || is_unsafe_path(name);
        const bool is_folder = reader.flag(index, kIsFolder) && container.written().empty();
        const bool is_unlocked = reader.has_used_password() && of_item == Obstacle::kNone;
        if (is_unlocked) {
          container.note_unlocked();
        }
        container.end_file({.name = is_folder && !is_unsafe ? "" : name,
                            .obstacle = reader.flag(index, kIsEncrypted) && !is_unlocked
                                            ? Obstacle::kEncrypted
                                            : of_item,
                            .is_verified = true,
                            .of_listing = Findings::when(is_unsafe, Finding::kUnsafePath)});
        return !container.is_stopped();
      });
  container.note(Opening::kArchive);
  container.report(obstacle);
}

// The stream has no end of its own, and libarchive drops what it has decoded when other bytes
// follow.
void open_unix_compress(Bytes bytes, Container& container) {
  container.report(
      Reader(kCompressHandler, {bytes}).extract_all(container.sink(), [&](auto, Obstacle obstacle) {
        container.end_file({.is_verified = obstacle == Obstacle::kNone});
        return true;
      }));
}

Obstacle extract_with_seven_zip(std::initializer_list<Bytes> zip, Bytes password,
                                const Sink& sink) {
  Obstacle of_entry = Obstacle::kDamaged;
  const Obstacle obstacle =
      Reader(kZipHandler, zip, password).extract_all(sink, [&](auto, Obstacle found) {
        of_entry = found;
        return true;
      });
  return obstacle == Obstacle::kNone ? of_entry : obstacle;
}

}  // namespace aid::formats
