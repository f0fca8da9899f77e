#pragma once

#include "http/server.h"
#include "scan_server/scanner.h"

namespace aid::scan_server {

// Answers a scan call that the API relays, as contracts/scan_call.h describes it. Does not block.
// The server needs a blocking thread for each of the scanner's slots.
void answer_call(Scanner& scanner, const http::ExchangePtr& exchange);

}  // namespace aid::scan_server
