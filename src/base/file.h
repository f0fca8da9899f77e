#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/deadline.h"
#include "base/result.h"

namespace aid {

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(const Descriptor&) = delete;
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// The description of errno.
[[nodiscard]] std::string last_system_error();
// Fails with "cannot ACTION: " and the description of errno.
[[nodiscard]] std::unexpected<Error> fail_system(std::string_view action);

// Returns false with errno set.
[[nodiscard]] bool write_all(const Descriptor& file, std::string_view bytes);

// It is gone once it is closed. Empty, with errno set, if it cannot be made.
[[nodiscard]] Descriptor create_unnamed_file(const std::string& folder);

// Whether one of the poll `events`, or an error, came before the deadline.
[[nodiscard]] bool await(const Descriptor& file, short events, Deadline deadline);

// For settings and state: refuses more than 1 MiB. The error does not repeat the path.
[[nodiscard]] Result<std::string> read_small_file(const std::string& path);
// Replaces the file atomically and durably. Only its owner can read it.
[[nodiscard]] Result<> write_private_file(const std::string& path, std::string_view content);

}  // namespace aid
