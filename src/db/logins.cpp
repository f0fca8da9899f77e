#include "db/logins.h"

#include <fmt/core.h>
#include <libpq-fe.h>

#include <map>
#include <memory>

#include "base/percent.h"

namespace aid::db {
namespace {

std::map<std::string, std::string> options_in(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> parsed(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  std::map<std::string, std::string> options;
  for (const PQconninfoOption* one = parsed.get(); one != nullptr && one->keyword != nullptr;
       ++one) {
    if (one->val != nullptr) {
      options[one->keyword] = one->val;
    }
  }
  return options;
}

}  // namespace

Result<std::string> url_with_login(const std::string& url, const std::string& login,
                                   const std::string& password) {
  auto options = options_in(url);
  if (!options.contains("dbname")) {
    return fail(Fault::kInvalid, "invalid_database_url", "AID_DATABASE_URL must name its database");
  }
  std::string text = fmt::format("postgresql://{}:{}@/{}", percent_encode(login),
                                 percent_encode(password), percent_encode(options["dbname"]));
  for (const auto* own :
       {"dbname", "user", "password", "passfile", "sslcert", "sslkey", "sslpassword"}) {
    options.erase(own);
  }
  for (const auto& [name, value] : options) {
    text += fmt::format("{}{}={}", text.contains('?') ? '&' : '?', name, percent_encode(value));
  }
  return text;
}

std::string password_in(const std::string& url) {
  return options_in(url)["password"];
}

}  // namespace aid::db
