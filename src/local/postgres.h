#pragma once

#include <cstdint>
#include <string>

#include "local/data_folder.h"
#include "local/process.h"

namespace aid::local {

inline constexpr std::string_view kAdministrator = "postgres";

// A PostgreSQL cluster in the data folder, reached over loopback and only with a password.
struct PrivatePostgres {
  Program server;
  std::uint16_t port = 0;

  // Creates the cluster if there is none. It does not start it.
  [[nodiscard]] static Result<PrivatePostgres> prepare(DataFolder& folder,
                                                       const std::string& admin_password);

  [[nodiscard]] std::string url(std::string_view login, std::string_view password) const;
};

}  // namespace aid::local
