#include "adapters/directory/directory_store.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <filesystem>
#include <mutex>
#include <unordered_set>

#include "adapters/directory/files.h"
#include "adapters/directory/listing.h"
#include "base/file.h"

namespace aid::adapters {
namespace {

using directory::generation_of;
using directory::store_error;

// Readable by a group, so that the worker can run as another user than the API.
constexpr mode_t kFileMode = 0440;
// The umask takes the group's right to write away. A default ACL can give it to the erasure worker.
constexpr mode_t kFolderMode = 0770;
constexpr off_t kWriteBehind = off_t{2} * 1024 * 1024;
constexpr std::size_t kMostRememberedFolders = 20'000;

std::string parent_of(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

Descriptor open_folder(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

// The root itself if there is none.
std::string any_workspace_folder(const std::string& root) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(root, error)) {
    if (WorkspaceId::parse(entry.path().filename().string()) && entry.is_directory(error)) {
      return entry.path();
    }
  }
  return root;
}

struct Stamp {
  std::string generation;
  std::uint64_t size = 0;
};

Result<Stamp> stamp_of(const Descriptor& file) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0) {
    return store_error("inspect a blob");
  }
  return Stamp{.generation = generation_of(status),
               .size = static_cast<std::uint64_t>(status.st_size)};
}

class FileReader final : public BlobReader {
 public:
  FileReader(Descriptor file, Stamp stamp) : file_(std::move(file)), stamp_(std::move(stamp)) {}

  [[nodiscard]] const std::string& generation() const override { return stamp_.generation; }
  [[nodiscard]] std::uint64_t size() const override { return stamp_.size; }
  void seek(std::uint64_t offset) override { offset_ = offset; }
  Result<const Descriptor*> file(Deadline /*deadline*/) override { return &file_; }

  Result<std::size_t> read(std::span<char> buffer) override {
    const ssize_t size =
        pread(file_.get(), buffer.data(), buffer.size(), static_cast<off_t>(offset_));
    if (size < 0) {
      return store_error("read a blob");
    }
    // After the read, so that bytes which a writer got in first are never handed out.
    AID_LET(current, stamp_of(file_));
    if (current.generation != stamp_.generation) {
      return fail(Fault::kConflict, "blob_changed", "the blob changed while it was being read");
    }
    offset_ += size;
    return size;
  }

 private:
  Descriptor file_;
  Stamp stamp_;
  std::uint64_t offset_ = 0;
};

// Writes to a file without a name where the file system has those, so that not even a crash
// leaves half a blob. Elsewhere it writes to KEY.partial.
class FileWriter final : public BlobWriter {
 public:
  explicit FileWriter(std::string path) : path_(std::move(path)) {}
  ~FileWriter() override { drop_partial(); }

  Result<> begin() {
    static const bool kCanLinkNameless = access("/proc/self/fd", X_OK) == 0;
    if (kCanLinkNameless) {
      file_ =
          Descriptor(open(parent_of(path_).c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kFileMode));
    }
    if (!kCanLinkNameless || (!file_ && errno == EOPNOTSUPP)) {
      const std::string partial = path_ + std::string(directory::kPartialSuffix);
      file_ = Descriptor(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kFileMode));
      partial_ = file_ ? partial : "";
    }
    if (!file_) {
      return store_error("create a blob");
    }
    return {};
  }

  Result<> append(std::string_view bytes) override {
    if (!write_all(file_, bytes)) {
      return store_error("write a blob");
    }
    // The disk works while the rest arrives. Only a hint: the sync at the end decides.
    if (written_ += static_cast<off_t>(bytes.size()); written_ - handed_over_ >= kWriteBehind) {
      sync_file_range(file_.get(), handed_over_, kWriteBehind, SYNC_FILE_RANGE_WRITE);
      handed_over_ += kWriteBehind;
    }
    return {};
  }

  Result<std::string> commit() override {
    const std::string source =
        partial_.empty() ? fmt::format("/proc/self/fd/{}", file_.get()) : partial_;
    if (linkat(AT_FDCWD, source.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      return errno == EEXIST ? fail(Fault::kConflict, "blob_exists") : store_error("name a blob");
    }
    linked_ = true;
    drop_partial();

    // The file is synced after the link, since the link changes its inode too.
    const Descriptor folder = open_folder(parent_of(path_));
    const bool synced = folder && fsync(file_.get()) == 0 && fsync(folder.get()) == 0;
    const Result<Stamp> stamp = synced ? stamp_of(file_) : store_error("sync a blob");
    if (!stamp) {
      retract();
      return std::unexpected(stamp.error());
    }
    file_ = Descriptor();
    return stamp->generation;
  }

  void retract() override {
    if (std::exchange(linked_, false)) {
      unlink(path_.c_str());
    }
  }

 private:
  void drop_partial() {
    if (!partial_.empty()) {
      unlink(std::exchange(partial_, {}).c_str());
    }
  }

  std::string path_;
  std::string partial_;
  Descriptor file_;
  off_t written_ = 0;
  off_t handed_over_ = 0;
  bool linked_ = false;
};

class DirectoryStore final : public BlobStore {
 public:
  explicit DirectoryStore(std::string root) : root_(std::move(root)) {}

  Result<std::unique_ptr<BlobWriter>> create(const BlobKey& key) override {
    const std::string path = path_of(key);
    auto writer = std::make_unique<FileWriter>(path);
    // A folder that we remember may have been removed since.
    if (!is_durable(parent_of(path)) || !writer->begin()) {
      AID_TRY(check());
      AID_TRY(make_durable(parent_of(path)));
      has_held_blobs_ = true;
      AID_TRY(writer->begin());
    }
    return writer;
  }

  Result<std::unique_ptr<BlobReader>> open(const BlobKey& key) override {
    Descriptor file(::open(path_of(key).c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file) {
      if (errno != ENOENT) {
        return store_error("open a blob");
      }
      AID_TRY(check());
      return fail(Fault::kNotFound, "blob_missing");
    }
    AID_LET(stamp, stamp_of(file));
    return std::make_unique<FileReader>(std::move(file), std::move(stamp));
  }

  std::unique_ptr<BlobListing> list() override { return directory::list_files(root_); }

  // No call unlinks on a condition. The gap is safe, since a blob is never replaced.
  Result<> remove(const ListedBlob& blob) override {
    const std::string path = root_ + '/' + blob.key;
    struct stat status{};
    const bool exists = lstat(path.c_str(), &status) == 0;
    if (exists && generation_of(status) != blob.generation) {
      return fail(Fault::kConflict, "blob_changed");
    }
    if (!exists || unlink(path.c_str()) != 0) {
      return errno == ENOENT ? fail(Fault::kNotFound, "blob_missing")
                             : store_error("delete a blob");
    }
    // An erased file must not come back after a power cut.
    const Descriptor folder = open_folder(parent_of(path));
    return folder && fsync(folder.get()) == 0 ? Result<>() : store_error("sync a blob folder");
  }

  // Only what was once stored is erased, so a root without a workspace is not the store.
  Result<std::optional<KeptCopy>> erase(const BlobKey& key) override {
    has_held_blobs_ = true;
    return BlobStore::erase(key);
  }

  std::optional<std::uint64_t> free_space() override {
    std::error_code error;
    const auto space = std::filesystem::space(root_, error);
    return error || space.capacity == 0 ? std::nullopt : std::optional(space.available);
  }

  Result<> check() override {
    if (!open_folder(root_)) {
      return store_error("open AID_BLOB_DIR");
    }
    // Read before the listing, since another thread may make the first folder just after it.
    const bool had_held_blobs = has_held_blobs_;
    // Workspaces' folders are never removed, but a lost mount leaves an empty folder behind.
    if (any_workspace_folder(root_) != root_) {
      has_held_blobs_ = true;
    } else if (had_held_blobs) {
      return fail(Fault::kUnavailable, "blob_store_unavailable",
                  "AID_BLOB_DIR has become empty: is it still mounted?");
    }
    return {};
  }

 private:
  [[nodiscard]] std::string path_of(const BlobKey& key) const { return root_ + '/' + key.text(); }

  bool is_durable(const std::string& folder) {
    const std::lock_guard lock(mutex_);
    return durable_folders_.contains(folder);
  }

  // A folder that exists is synced too: whoever made it may not have got that far.
  Result<> make_durable(const std::string& folder) {
    for (const std::string& level : {parent_of(folder), folder}) {
      if (mkdir(level.c_str(), kFolderMode) != 0 && errno != EEXIST) {
        return store_error("create a blob folder");
      }
      const Descriptor parent = open_folder(parent_of(level));
      if (!parent || fsync(parent.get()) != 0) {
        return store_error("sync a blob folder");
      }
    }
    const std::lock_guard lock(mutex_);
    if (durable_folders_.size() >= kMostRememberedFolders) {
      durable_folders_.clear();
    }
    durable_folders_.insert(folder);
    return {};
  }

  std::string root_;
  std::atomic<bool> has_held_blobs_ = false;
  std::mutex mutex_;
  std::unordered_set<std::string> durable_folders_;
};

}  // namespace

Result<std::unique_ptr<BlobStore>> open_directory_store(const std::string& root,
                                                        BlobAccess access) {
  const bool writes = access == BlobAccess::kReadAndWrite;
  // A worker that may enter the root but not what the API made in it would fail every file.
  for (const std::string& folder : {root, any_workspace_folder(root)}) {
    if (!open_folder(folder) || eaccess(folder.c_str(), writes ? W_OK | X_OK : X_OK) != 0) {
      return fail(Fault::kInvalid, "blob_store_unavailable",
                  fmt::format("AID_BLOB_DIR: cannot {} {}: {}", writes ? "write" : "read", folder,
                              last_system_error()));
    }
  }
  return std::make_unique<DirectoryStore>(root);
}

}  // namespace aid::adapters
