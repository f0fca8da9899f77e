#include "clamd_proxy/folders.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>

#include "base/text.h"

namespace aid::clamd_proxy {
namespace {

namespace fs = std::filesystem;

// Each level holds a descriptor.
constexpr std::size_t kMostLevels = 64;

std::unexpected<Error> unreadable(std::string why = last_system_error() + '.') {
  return fail(Fault::kDenied, "unreadable", std::move(why));
}

// Of what is open, with a link as itself. Zero if that is not known.
mode_t kind_of(const Descriptor& file) {
  struct stat status{};
  return fstat(file.get(), &status) == 0 ? status.st_mode & S_IFMT : 0;
}

// Only finds it, since opening a device or a pipe would have effects. If the folder was not found,
// errno still says why.
Descriptor place_in(int folder, const char* name) {
  return Descriptor(folder == -1 ? -1 : openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
}

Result<Descriptor> open_for_reading(const Descriptor& place) {
  if (!place) {
    return unreadable();
  }
  if (const mode_t kind = kind_of(place); kind != S_IFREG && kind != S_IFDIR) {
    return unreadable("Not a regular file.");
  }
  Descriptor file(open(fmt::format("/proc/self/fd/{}", place.get()).c_str(),
                       O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  return file ? Result<Descriptor>(std::move(file)) : unreadable();
}

}  // namespace

Result<AllowedFolders> AllowedFolders::parse(std::string_view list) {
  AllowedFolders allowed;
  for (const std::string_view item : split(list, ',')) {
    const fs::path folder(trim(item));
    if (std::error_code error; !folder.is_absolute() || !fs::is_directory(folder, error)) {
      return fail(Fault::kInvalid, "invalid_setting",
                  fmt::format("AID_PROXY_FOLDERS takes the absolute paths of folders, with commas "
                              "between, and \"{}\" is not one",
                              folder.native()));
    }
    allowed.folders_.push_back(folder);
  }
  return allowed;
}

Result<Descriptor> AllowedFolders::open(const std::string& path) const {
  if (!path.starts_with('/') || path.contains('\0')) {
    return unreadable("Not an absolute path.");
  }
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  for (const std::string& listed : error ? std::vector<std::string>() : folders_) {
    const fs::path folder = fs::canonical(listed, error);
    const fs::path below = real.lexically_relative(folder);
    if (error || below.empty() || *below.begin() == "..") {
      continue;
    }
    // The path had no link a moment ago. Step by step, one that has been put there since fails.
    Descriptor place = place_in(AT_FDCWD, folder.c_str());
    for (const fs::path& step : below) {
      if (!step.empty()) {
        place = place_in(place.get(), step.c_str());
      }
    }
    return open_for_reading(place);
  }
  return unreadable("Access denied, since it is not beneath AID_PROXY_FOLDERS.");
}

std::optional<FoundFile> FileWalk::next() {
  if (const auto top = std::exchange(top_, std::nullopt)) {
    if (auto found = visit({*top, allowed_.open(*top)})) {
      return found;
    }
  }
  while (!levels_.empty()) {
    errno = 0;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this listing.
    const dirent* entry = readdir(levels_.back().listing.get());
    std::optional<FoundFile> found;
    if (entry == nullptr) {
      found =
          errno == 0 ? std::nullopt : std::optional(FoundFile{levels_.back().path, unreadable()});
      levels_.pop_back();
    } else if (const std::string name = entry->d_name; name != "." && name != "..") {
      found = visit_entry(name);
    }
    if (found) {
      return found;
    }
  }
  return std::nullopt;
}

std::optional<FoundFile> FileWalk::visit_entry(const std::string& name) {
  const Level& level = levels_.back();
  const std::string path = level.path + (level.path.ends_with('/') ? "" : "/") + name;
  const Descriptor place = place_in(dirfd(level.listing.get()), name.c_str());
  if (!place || kind_of(place) != S_IFLNK) {
    return visit({path, open_for_reading(place)});
  }
  // Links to folders could multiply the work without end.
  auto target = allowed_.open(path);
  return FoundFile{path, target && kind_of(*target) == S_IFDIR
                             ? unreadable("A link to a folder is not followed.")
                             : std::move(target)};
}

std::optional<FoundFile> FileWalk::visit(FoundFile found) {
  if (!found.file || kind_of(*found.file) != S_IFDIR) {
    return found;
  }
  if (levels_.size() == kMostLevels) {
    return FoundFile{found.path, unreadable("Folders are nested too deeply.")};
  }
  Level level{{opendir(fmt::format("/proc/self/fd/{}", found.file->get()).c_str()), closedir},
              found.path};
  if (!level.listing) {
    return FoundFile{found.path, unreadable()};
  }
  levels_.push_back(std::move(level));
  return std::nullopt;
}

}  // namespace aid::clamd_proxy
