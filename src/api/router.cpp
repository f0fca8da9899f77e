#include <fmt/format.h>

#include <array>

#include "api/problems.h"
#include "api/routes.h"
#include "base/text.h"

namespace aid::api {
namespace {

struct Route {
  std::string_view method;
  std::string_view pattern;
  Result<> (*answer)(const Call&);
};

constexpr auto kRoutes = std::to_array<Route>({
    {"POST", "/v1/documents", post_upload},
    {"GET", "/v1/documents", list_documents},
    {"GET", "/v1/documents/{id}", get_document},
    {"POST", "/v1/documents/{id}/versions", post_upload},
    {"GET", "/v1/versions/{id}", get_version},
    {"GET", "/v1/versions/{id}/content", get_content},
    {"GET", "/v1/workspace", get_workspace},
    {"PATCH", "/v1/workspace", patch_workspace},
});

struct Match {
  bool matches = false;
  // Whether the path has an id, and that id if it is well-formed.
  bool has_id = false;
  std::optional<Uuid> id;
};

Match match(std::string_view pattern, std::span<const std::string_view> segments) {
  const auto expected = split(pattern, '/');
  Match result{.matches = expected.size() == segments.size()};
  for (std::size_t i = 0; result.matches && i < segments.size(); ++i) {
    if (expected[i] == "{id}") {
      result.has_id = true;
      result.id = Uuid::parse(segments[i]);
    } else {
      result.matches = expected[i] == segments[i];
    }
  }
  return result;
}

http::Response unauthorized(std::string_view detail) {
  return http::problem(401, "unauthorized", detail).with("WWW-Authenticate", "Bearer");
}

http::Response not_allowed(std::string_view allowed) {
  return http::problem(405, "method_not_allowed", fmt::format("This path takes {}.", allowed))
      .with("Allow", std::string(allowed));
}

Result<> authorize_and_answer(const Route& route, const Match& found, tenants::Scopes scopes,
                              const Call& call) {
  const bool reads = route.method == "GET";
  if (!(reads ? scopes.read : scopes.write)) {
    return refuse("insufficient_scope",
                  fmt::format("This API key lacks the {} scope.", reads ? "read" : "write"));
  }
  return found.has_id && !found.id ? not_found() : route.answer(call);
}

void authenticate(Service& service, const http::ExchangePtr& exchange, const Route& route,
                  const Match& found) {
  const std::string header = exchange->request().header("authorization").value_or("");
  const auto [scheme, secret] = cut(header, ' ');
  if (to_lower(scheme) != "bearer" || trim(secret).empty()) {
    exchange->respond(unauthorized("Send the header \"Authorization: Bearer KEY\"."));
    return;
  }
  service.authentication.submit(
      std::string(trim(secret)),
      [&service, exchange, &route, found](Result<std::optional<tenants::Access>> answer) {
        if (!answer) {
          exchange->respond(problem_for(answer.error()));
          return;
        }
        const std::optional<tenants::Access>& access = *answer;
        if (!access) {
          exchange->respond(unauthorized("The API key is unknown or has been revoked."));
          return;
        }
        const Call call{.service = service,
                        .exchange = exchange,
                        .workspace = access->workspace,
                        .largest_upload = std::min(service.largest_upload,
                                                   access->max_upload_size.value_or(UINT64_MAX)),
                        .has_quota = access->has_quota,
                        .id = found.id};
        service.blocking.post([&route, found, scopes = access->scopes, call] {
          if (const auto answered = authorize_and_answer(route, found, scopes, call); !answered) {
            call.respond(problem_for(answered.error()));
          }
        });
      });
}

// Ready means that a request could be authenticated just now.
void answer_readiness(Service& service, const http::ExchangePtr& exchange) {
  service.authentication.submit("", [exchange](const auto& answer) {
    exchange->respond(answer ? http::json_response(200, {{"status", "ready"}})
                             : problem_for(answer.error()));
  });
}

}  // namespace

void handle(Service& service, const http::ExchangePtr& exchange) {
  const http::Request& request = exchange->request();
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  const auto segments = split(request.path, '/');

  if (const bool liveness = match("/healthz", segments).matches;
      liveness || match("/readyz", segments).matches) {
    if (method != "GET") {
      exchange->respond(not_allowed("GET, HEAD"));
    } else if (liveness) {
      exchange->respond(http::json_response(200, {{"status", "alive"}}));
    } else {
      answer_readiness(service, exchange);
    }
    return;
  }

  std::vector<std::string_view> allowed;
  for (const Route& route : kRoutes) {
    if (const Match found = match(route.pattern, segments); found.matches) {
      if (route.method == method) {
        authenticate(service, exchange, route, found);
        return;
      }
      allowed.push_back(route.method == "GET" ? "GET, HEAD" : route.method);
    }
  }
  exchange->respond(allowed.empty() ? http::problem(404, "no_such_route", "There is no such route.")
                                    : not_allowed(fmt::format("{}", fmt::join(allowed, ", "))));
}

}  // namespace aid::api
