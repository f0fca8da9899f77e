#include "adapters/web/spool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>

#include "base/units.h"

namespace aid::web {
namespace {

constexpr std::uint64_t kMostInMemory = 128 * kKiB;

std::unexpected<Error> scratch_error() {
  const bool is_full = errno == ENOSPC || errno == EDQUOT;
  return fail(is_full ? Fault::kNoSpace : Fault::kUnavailable,
              is_full ? "scratch_full" : "scratch_unavailable",
              "AID_SCRATCH_DIR: " + last_system_error());
}

}  // namespace

Result<> Spool::append(std::string_view bytes) {
  if (!file_ && size_ + bytes.size() <= kMostInMemory) {
    memory_ += bytes;
  } else {
    AID_TRY(move_to_file());
    AID_TRY(write_at(size_, bytes));
  }
  size_ += bytes.size();
  return {};
}

void Spool::cut(std::uint64_t size) {
  size_ = std::min(size_, size);
  memory_.resize(std::min(memory_.size(), size));
}

Result<std::size_t> Spool::read_at(std::uint64_t offset, std::span<char> buffer) const {
  const std::size_t wanted = std::min(buffer.size(), size_ - std::min(offset, size_));
  if (!file_ || wanted == 0) {
    return wanted == 0 ? 0 : memory_.copy(buffer.data(), wanted, offset);
  }
  const ssize_t size = pread(file_.get(), buffer.data(), wanted, static_cast<off_t>(offset));
  if (size <= 0) {
    return scratch_error();
  }
  return size;
}

Result<Descriptor> Spool::as_file() {
  AID_TRY(move_to_file());
  Descriptor copy(open(fmt::format("/proc/self/fd/{}", file_.get()).c_str(), O_RDONLY | O_CLOEXEC));
  if (!copy || ftruncate(file_.get(), static_cast<off_t>(size_)) != 0) {
    return scratch_error();
  }
  return copy;
}

Result<> Spool::move_to_file() {
  if (file_) {
    return {};
  }
  file_ = create_unnamed_file(scratch_dir_);
  auto moved = file_ ? write_at(0, memory_) : scratch_error();
  if (moved) {
    std::string().swap(memory_);
  } else {
    file_ = Descriptor();
  }
  return moved;
}

Result<> Spool::write_at(std::uint64_t offset, std::string_view bytes) const {
  if (lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET) < 0 || !write_all(file_, bytes)) {
    return scratch_error();
  }
  return {};
}

}  // namespace aid::web
