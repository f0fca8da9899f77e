#pragma once

#include <sys/types.h>

#include <string>

#include "support/helpers.h"

namespace aid::test {

// Servers that a script of the system tests starts, so that both suites use one configuration.
class Servers : Pinned {
 public:
  explicit Servers(std::string_view script);
  ~Servers();

  // One of the words that the script has published.
  [[nodiscard]] std::string address(std::size_t which) const;

 private:
  TemporaryFolder folder_;
  pid_t script_;
  std::string addresses_;
};

}  // namespace aid::test
