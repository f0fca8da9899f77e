#pragma once

#include <memory>

#include "adapters/azure/access.h"
#include "adapters/web/client.h"

namespace aid::adapters::azure {

// Addresses and signs the calls to one service of a storage account. Callable from any thread.
class Account : Pinned {
 public:
  [[nodiscard]] static Result<std::unique_ptr<Account>> open(const web::Lookup& settings,
                                                             Service service,
                                                             bool allows_shared_key);

  Account(const web::Lookup& settings, Service service, bool allows_shared_key);

  // `resource` is a queue or a container, and `path` lies below it.
  [[nodiscard]] Result<web::Response> call(std::string_view resource, std::string_view path,
                                           const web::Fields& query, const web::Request& request,
                                           Deadline deadline);

 private:
  [[nodiscard]] Result<web::Request> sign(std::string_view resource, std::string_view path,
                                          const web::Fields& query, web::Request request);

  web::Client client_;
  web::Renewing<Access> access_;
  // Null without an identity in Entra.
  std::unique_ptr<web::Renewing<std::string>> token_;
};

}  // namespace aid::adapters::azure
