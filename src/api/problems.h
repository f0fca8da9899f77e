#pragma once

#include "http/message.h"

namespace aid::api {

// A client's mistake is a kInvalid fault: its code names the problem and its detail is shown.
// Any other fault is ours. It is logged, and the client learns only its kind.
[[nodiscard]] http::Response problem_for(const Error& error);

[[nodiscard]] inline std::unexpected<Error> refuse(std::string_view code, std::string detail) {
  return fail(Fault::kInvalid, code, std::move(detail));
}

// The same for an unknown id, a malformed one, and another workspace's.
[[nodiscard]] inline std::unexpected<Error> not_found() {
  return refuse("not_found", "There is nothing at this path in your workspace.");
}

}  // namespace aid::api
