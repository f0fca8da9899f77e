#pragma once

#include "db/database.h"
#include "http/server.h"

namespace aid::admin {

// Answers any request to the admin API. It may block.
void handle(db::Database& database, const http::ExchangePtr& exchange);

// Makes the counters appear, so that Prometheus sees the first failed login as an increase.
void declare_metrics();

}  // namespace aid::admin
