#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tenants/input.h"

namespace aid::admin {

// One or more of `choices`, or none if the member is left out or null. An empty list is refused,
// because it would be taken to mean all of them.
[[nodiscard]] inline Result<std::vector<std::string>> chosen_in(
    const json::Input& given, const std::vector<std::string_view>& choices) {
  constexpr std::size_t kMostListed = 20;
  std::vector<std::string> chosen;
  AID_LET(items, given.is_null() ? std::vector<json::Input>() : given.one_or_more(kMostListed));
  for (const json::Input& item : items) {
    AID_LET(choice, item.one_of(choices));
    chosen.push_back(std::move(choice));
  }
  return chosen;
}

}  // namespace aid::admin
