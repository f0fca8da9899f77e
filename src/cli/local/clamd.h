#pragma once

#include <map>
#include <optional>
#include <string>

#include "cli/local/data_folder.h"
#include "cli/local/process.h"

namespace aid::cli::local {

// A clamd for `aid local`, with its limits and alerts set as the workers need them.
//
// It runs on a copy of the signatures, which an unprivileged user can read wherever the originals
// are. The copy has two more: EICAR's, and the label by which workers notice custom signatures
// change.
class PrivateClamd {
 public:
  // Whether the program and some signatures are there. It changes nothing.
  [[nodiscard]] static Result<> check_installed(const Settings& settings);
  [[nodiscard]] static Result<PrivateClamd> prepare(const DataFolder& folder,
                                                    const Settings& settings);

  [[nodiscard]] const Program& server() const { return server_; }
  [[nodiscard]] std::string address() const { return server_.folder + "/socket"; }
  // Whether it takes connections.
  [[nodiscard]] Result<> probe() const;

  // Has it load the signatures again if the originals have changed. Call it often.
  void follow_signatures();

 private:
  // Says whether any had changed.
  [[nodiscard]] Result<bool> copy_signatures();
  [[nodiscard]] Result<> reload();
  void look_for_failed_reload();

  Descriptor home_;
  bool must_reload_ = false;
  // How far its log has been read, from the first reload on.
  std::optional<std::uintmax_t> log_offset_;
  bool copy_failed_ = false;
  Program server_;
  std::string source_;
  // Size and time of each original, by name.
  std::map<std::string, std::string> copied_;
};

}  // namespace aid::cli::local
