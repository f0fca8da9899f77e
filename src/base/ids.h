#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace aid {

struct Uuid {
  std::array<std::uint8_t, 16> bytes{};

  // Version 7. Those of one process ascend, so that lists show uploads in their order.
  [[nodiscard]] static Uuid generate();
  // Takes the hyphenated form, in either case.
  [[nodiscard]] static std::optional<Uuid> parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  auto operator<=>(const Uuid&) const = default;
};

// A UUID that does not convert to an id of another thing.
template <typename Tag>
struct Id {
  Uuid uuid;

  [[nodiscard]] static Id generate() { return {Uuid::generate()}; }
  [[nodiscard]] static std::optional<Id> parse(std::string_view text) {
    const auto parsed = Uuid::parse(text);
    return parsed ? std::optional(Id{*parsed}) : std::nullopt;
  }
  [[nodiscard]] std::string text() const { return uuid.text(); }

  auto operator<=>(const Id&) const = default;
};

using WorkspaceId = Id<struct WorkspaceTag>;
using KeyId = Id<struct KeyTag>;
using DocumentId = Id<struct DocumentTag>;
using VersionId = Id<struct VersionTag>;
using BlobId = Id<struct BlobTag>;
using JobId = Id<struct JobTag>;
using EventId = Id<struct EventTag>;
using LeaseToken = Id<struct LeaseTag>;
using ClaimToken = Id<struct ClaimTag>;

}  // namespace aid
