#pragma once

#include <string>
#include <string_view>

#include "base/file.h"
#include "base/json.h"

namespace aid::local {

// The folder of one `aid local`, which no other can take while this lives.
class DataFolder {
 public:
  // Creates it if need be.
  [[nodiscard]] static Result<DataFolder> take(const std::string& path);

  // Absolute.
  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::string path(std::string_view name) const;
  [[nodiscard]] std::string log_of(std::string_view process) const;

  // Values that outlive a restart, such as passwords. Empty if there is none.
  [[nodiscard]] std::string recall(std::string_view name) const;
  [[nodiscard]] Result<> remember(const json::Object& values);

  // local.json exists only while the stack that it describes is running.
  [[nodiscard]] Result<> publish(const json::Object& description) const;
  void unpublish() const;

 private:
  DataFolder(std::string root, Descriptor lock) : root_(std::move(root)), lock_(std::move(lock)) {}

  std::string root_;
  Descriptor lock_;
  json::Object secrets_;
};

// The local.json of a running stack.
[[nodiscard]] Result<json::Object> describe_running_stack(const std::string& data_dir);

}  // namespace aid::local
