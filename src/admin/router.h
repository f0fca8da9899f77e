#pragma once

#include "db/database.h"
#include "http/server.h"

namespace aid::admin {

// Answers any request to the admin API. It may block.
void handle(db::Database& database, const http::ExchangePtr& exchange);

}  // namespace aid::admin
