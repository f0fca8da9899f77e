#pragma once

#include <filesystem>
#include <string>
#include <unordered_map>

#include "base/file.h"
#include "base/interface.h"

namespace aid::client {

// Which steps of importing an export are done, and the id that each one gave. A plain folder needs
// none, since its paths become references. An export's documents keep their own references, which
// may be missing or equal, so the workspace cannot say which is which.
//
// It only spares work and outlasts idempotency keys: a step that it lacks is safe to repeat for as
// long as its key is kept. Callable from any thread.
class ImportJournal : Pinned {
 public:
  ImportJournal(const std::filesystem::path& path, bool writes);

  [[nodiscard]] bool is_writable() const { return static_cast<bool>(file_); }

  // Empty if no earlier run has done the step.
  [[nodiscard]] std::string find(const std::string& step) const;
  void note(const std::string& step, std::string_view id) const;

 private:
  std::unordered_map<std::string, std::string> earlier_;
  Descriptor file_;
};

}  // namespace aid::client
