#pragma once

#include <optional>
#include <string_view>

namespace aid::documents {

// The Content-Type under which a browser may show a released file of this detected type. Empty for
// whatever a browser might run as a page.
[[nodiscard]] std::optional<std::string_view> type_for_viewing(std::string_view media_type,
                                                               bool may_hold_script);

}  // namespace aid::documents
