#pragma once

#include "documents/outcome.h"
#include "http/message.h"

namespace aid::api {

// A client's mistake is a kInvalid fault: its code names the problem and its detail is shown.
// Any other fault is ours. It is logged, and the client learns only its kind.
[[nodiscard]] http::Response problem_for(const Error& error);

[[nodiscard]] inline std::unexpected<Error> refuse(std::string_view code, std::string detail) {
  return fail(Fault::kInvalid, code, std::move(detail));
}

using documents::not_found;

}  // namespace aid::api
