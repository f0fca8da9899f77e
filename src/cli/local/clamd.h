#pragma once

#include <map>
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
  // For a process whose Program::folder is the server's.
  [[nodiscard]] static std::string address();
  [[nodiscard]] std::string address_from_here() const;
  // Whether it takes connections.
  [[nodiscard]] Result<> probe() const;

  // Has it load the signatures again if the originals have changed. Call it often.
  void follow_signatures();

 private:
  // Says whether any had changed.
  [[nodiscard]] Result<bool> copy_signatures();
  [[nodiscard]] Result<> reload() const;

  // The path of a socket must be short, so it is reached through this.
  Descriptor home_;
  bool must_reload_ = false;
  bool copy_failed_ = false;
  Program server_;
  std::string source_;
  // Size and time of each original, by name.
  std::map<std::string, std::string> copied_;
};

}  // namespace aid::cli::local
