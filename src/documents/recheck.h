#pragma once

#include <cstdint>

#include "documents/selection.h"

// Sweeps, which queue rechecks of released versions a few at a time. The database holds their
// place, so one can stop at any moment and go on later.
namespace aid::documents {

struct Sweep {
  // Empty for whichever sweep the newest signatures have started.
  std::optional<std::string> id;
  std::int64_t queued = 0;
};

// Goes on with an unfinished sweep that has the same `request`, or else starts one.
[[nodiscard]] Result<Sweep> begin_sweep(db::Database& database, std::string_view request,
                                        const Selection& selection);

// Takes one step, and returns how long to rest so that at most `per_second` are queued. Empty if
// the sweep has finished.
[[nodiscard]] Result<std::optional<Duration>> advance(db::Database& database, Sweep& sweep,
                                                      std::uint64_t per_second);

// Says whether they are new, in which case a sweep over the `recent` versions has started.
[[nodiscard]] Result<bool> report_signatures(db::Database& database, std::string_view signatures,
                                             Duration recent);

}  // namespace aid::documents
