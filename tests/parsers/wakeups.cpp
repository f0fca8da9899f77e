#include "base/encoding.h"
#include "jobs/wakeup.h"
#include "parsers/target.h"

namespace aid::parsers {
namespace {

bool check_wakeup(std::string_view body) {
  const auto wakeup = jobs::decode_wakeup(body);
  if (!wakeup) {
    require(wakeup.error().detail.empty(), "a refusal repeats nothing of the message");
    return false;
  }
  require(wakeup->event_type.find_first_of(std::string_view("\0\n\"{, ", 6)) == std::string::npos,
          "an event type is one word");
  require(jobs::decode_wakeup(jobs::encode(*wakeup)) == *wakeup,
          "a wake-up survives being sent on");
  return true;
}

}  // namespace

Target wakeups() {
  const std::string plain = R"({"v":1,"eventId":"0193fd5c-0000-7000-8000-000000000001",)"
                            R"("eventType":"document_version.scan_requested",)"
                            R"("workspaceId":"0193fd5c-0000-7000-8000-000000000002",)"
                            R"("backgroundJobId":"0193FD5C-0000-7000-8000-000000000003"})";
  return {.name = "wakeups",
          .check = check_wakeup,
          .examples = {plain, to_base64(plain), " " + plain + "\r\n"},
          .words = {R"("v":2,)", R"("more":[{}],)", "\\u0000", "\\ud800", "1e999", "null", "=", " ",
                    "\xEF\xBB\xBF"}};
}

}  // namespace aid::parsers
