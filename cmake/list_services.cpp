// Prints the program's processes for write_units.cmake, one a line:
//
//   UNIT|LOGIN|BLOB RIGHTS|METRICS PORT|COMMAND
//
// LOGIN is "-" for a process that has no database.
#include <array>
#include <iostream>
#include <utility>

#include "operations/logins.h"

int main() {
  constexpr std::array kRights{"none", "read", "write"};
  for (const aid::operations::Login& login : aid::operations::all_logins()) {
    if (login.command.empty()) {
      continue;
    }
    const bool is_worker = !login.job_kind.empty();
    std::cout << (is_worker ? login.job_kind : login.process) << (is_worker ? "-worker|" : "|")
              << login.name << '|' << kRights[std::to_underlying(login.blobs)] << '|'
              << login.metrics_port << '|' << login.command << '\n';
  }
  std::cout << "scan-server|-|none|9483|scan-server\n";
}
