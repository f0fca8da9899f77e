#pragma once

#include "db/database.h"
#include "http/json_body.h"
#include "http/server.h"
#include "tenants/input.h"
#include "tenants/workspace_directory.h"

namespace aid::admin {

// The problem of a body whose members are wrong.
inline constexpr std::string_view kInvalidBody = "invalid_body";

// A request whose admin key has been accepted.
struct Call {
  db::Database& database;
  http::ExchangePtr exchange;
  // Of the route.
  std::string_view pattern;
  KeyId admin_key;
  // The ids in the path, for a route that has them.
  WorkspaceId workspace;
  KeyId key;

  [[nodiscard]] const http::Request& request() const { return exchange->request(); }

  // These two also log a request that is meant to change something.
  void respond(http::Response response) const;
  void refuse(const Error& error) const;
  // Responds unless it is given a fault, which it returns.
  [[nodiscard]] Result<> answer(int status, const Result<json::Object>& body) const;

  // Calls `then` once the body has arrived, and responds to its fault or to a bad body.
  [[nodiscard]] Result<> with_body(http::Body body,
                                   Result<> (*then)(const Call&, const json::Input& members)) const;

  // From `limit` and `cursor`. It holds one item more, which shows that another page follows.
  [[nodiscard]] Result<tenants::Page> page() const;
  void respond_with_page(json::Array items, const tenants::Page& page,
                         std::string_view id_member) const;
};

// For a fault of the operations layer, or a client's mistake.
[[nodiscard]] http::Response problem_for(const Error& error);

}  // namespace aid::admin
