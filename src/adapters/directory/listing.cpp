#include "adapters/directory/listing.h"

#include <cerrno>
#include <filesystem>

#include "adapters/directory/files.h"

namespace aid::adapters::directory {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPageSize = 1000;
// An upload that has not written for this long has died.
constexpr std::time_t kSecondsOfPartial = 86'400;

class FileListing final : public BlobListing {
 public:
  explicit FileListing(std::string root) : root_(std::move(root)) {}

  Result<std::vector<ListedBlob>> next_page() override {
    std::error_code error;
    if (!std::exchange(has_begun_, true)) {
      entries_ = fs::recursive_directory_iterator(root_ + '/', error);
    }
    std::vector<ListedBlob> page;
    for (std::size_t seen = 0; !error && !is_done() && seen < kPageSize; ++seen) {
      AID_TRY(add_entry(page));
      entries_.increment(error);
    }
    if (error) {
      errno = error.value();
      return store_error("list AID_BLOB_DIR");
    }
    return page;
  }

  [[nodiscard]] bool is_done() const override { return has_begun_ && entries_ == end(entries_); }

 private:
  Result<> add_entry(std::vector<ListedBlob>& page) {
    const std::string& path = entries_->path().native();
    std::string key = path.substr(root_.size() + 1);
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) {
      entries_.disable_recursion_pending();
      return errno == ENOENT ? Result<>() : store_error("inspect a blob");
    }
    // The root of a file system has this, and only the superuser may read it.
    if (key == "lost+found") {
      entries_.disable_recursion_pending();
    }
    const bool is_being_written = key.ends_with(kPartialSuffix) &&
                                  std::time(nullptr) - status.st_mtim.tv_sec < kSecondsOfPartial;
    if (!S_ISDIR(status.st_mode) && !is_being_written) {
      page.push_back(
          {.key = std::move(key),
           .size = static_cast<std::uint64_t>(status.st_size),
           .generation = generation_of(status),
           .written_at_ms = status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000,
           .is_plain = S_ISREG(status.st_mode)});
    }
    return {};
  }

  std::string root_;
  bool has_begun_ = false;
  fs::recursive_directory_iterator entries_;
};

}  // namespace

std::unique_ptr<BlobListing> list_files(std::string root) {
  return std::make_unique<FileListing>(std::move(root));
}

}  // namespace aid::adapters::directory
