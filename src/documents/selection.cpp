#include "documents/selection.h"

#include "base/text.h"
#include "base/units.h"

namespace aid::documents {

Result<std::string> resolve_time(db::Database& database, std::string_view text) {
  constexpr std::size_t kDateSize = std::string_view("2026-03-02").size();
  const auto invalid = [] {
    return fail(Fault::kInvalid, "invalid_time",
                "is like 2026-03-02, 2026-03-02T09:15:00Z, or 36h for that long ago");
  };
  const auto ago = parse_duration(text);
  std::optional<std::string> time;
  if (!ago) {
    // The database would also take "03/02/2026" and "today", by rules of its own locale.
    time = to_upper(trim(text));
    if (time->size() < kDateSize || (*time)[4] != '-' || (*time)[7] != '-' ||
        time->find_first_not_of("0123456789-:.+ TZ") != std::string::npos) {
      return invalid();
    }
    *time += time->find_first_of("Z+-", kDateSize) == std::string::npos ? " UTC" : "";
  }
  auto rows = database.call("resolve_time", {time, ago});
  if (!rows && rows.error().fault == Fault::kInternal) {
    return invalid();
  }
  AID_TRY(rows);
  return rows->at(0).text("moment");
}

}  // namespace aid::documents
