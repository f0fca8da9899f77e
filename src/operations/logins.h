#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "db/certification.h"

namespace aid::operations {

// A database login of a deployment, and the process that runs under it.
struct Login {
  // As local.json names it.
  std::string_view name;
  db::Principal principal;
  // The subcommand. Empty for a login that only people use.
  std::string_view command;
  // What `aid doctor` says when the process is missing. Empty if it is optional.
  std::string_view without_it;
  // Of a worker.
  std::string_view job_kind;
  std::string_view process = name;

  [[nodiscard]] bool is_essential() const {
    return name == "api" || name == "dispatcher" || name == "worker";
  }
};

// `aid local` starts the processes in this order and stops them in reverse: the API goes first.
[[nodiscard]] std::span<const Login> all_logins();

[[nodiscard]] std::vector<std::string> job_kinds();

}  // namespace aid::operations
