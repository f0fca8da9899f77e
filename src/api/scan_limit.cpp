#include "api/scan_limit.h"

#include <fmt/core.h>

#include "api/problems.h"
#include "base/log.h"

namespace aid::api {

ScanLimit::ScanLimit(db::Database& database, std::uint64_t presumed)
    : database_(database), presumed_(presumed) {
  refresh();
  loop_.start([this] {
    refresh();
    return std::chrono::seconds(1);
  });
}

SizeLimit ScanLimit::applied_to(SizeLimit other) const {
  const std::uint64_t reported = reported_;
  if (reported == 0 && presumed_ < other.bytes) {
    return {.bytes = presumed_,
            .refusal = fail(Fault::kUnavailable, "scan_limit_unknown",
                            fmt::format("No scan worker has run yet, so it is not known whether a "
                                        "file of over {} bytes (AID_MAX_SCAN_SIZE) can be scanned. "
                                        "Nothing was stored.",
                                        presumed_))};
  }
  if (reported != 0 && reported < other.bytes) {
    return {.bytes = reported,
            .refusal = refuse("upload_too_large",
                              fmt::format("A file may have at most {} bytes, since no larger one "
                                          "can be scanned (the scan workers' AID_MAX_SCAN_SIZE).",
                                          reported))};
  }
  return other;
}

void ScanLimit::refresh() {
  const auto rows = database_.call("read_scan_limit", {});
  if (!rows) {
    log::debug("scan_limit_not_read", {rows.error()});
  } else if (!rows->at(0).is_null("largest_file")) {
    reported_ = rows->at(0).integer("largest_file");
  }
}

}  // namespace aid::api
