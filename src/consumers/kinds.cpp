#include "consumers/kinds.h"

#include <algorithm>
#include <array>

#include "base/log.h"

namespace aid::consumers {

std::span<const Kind> all_kinds() {
#define AID_DESCRIBE_KIND(describe) describe(),
  static const std::array kKinds{AID_FOR_EACH_KIND(AID_DESCRIBE_KIND)};
#undef AID_DESCRIBE_KIND
  return kKinds;
}

const Kind& kind_named(std::string_view name) {
  const auto kinds = all_kinds();
  const auto kind = std::ranges::find(kinds, name, &Kind::name);
  ensure(kind != kinds.end(), "the job kind is in the list");
  return *kind;
}

}  // namespace aid::consumers
