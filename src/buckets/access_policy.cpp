#include "buckets/access_policy.h"

#include <fmt/format.h>

#include "base/text.h"

namespace aid::buckets {
namespace {

std::string arn_of_objects(const BucketPlace& place, std::string_view partition) {
  const std::string literal = replace_all(replace_all(place.prefix, "$", "${$}"), "?", "${?}");
  return fmt::format("arn:{}:s3:::{}/{}*", partition, place.name, literal);
}

constexpr std::string_view kAzureCondition = R"((
  @Resource[{containers}:name] StringNotEquals '{container}'{or_elsewhere}
  OR (
    (
      !(ActionMatches{{'{containers}/blobs/read'}} AND NOT SubOperationMatches{{'Blob.List'}})
      OR @Resource[{containers}/blobs/tags:{key}<$key_case_sensitive$>] StringEquals '{clean}'
    )
    AND (
      (
        !(ActionMatches{{'{containers}/blobs/tags/write'}})
        AND !(ActionMatches{{'{containers}/blobs/write'}} AND SubOperationMatches{{'Blob.Write.WithTagHeaders'}})
        AND !(ActionMatches{{'{containers}/blobs/add/action'}} AND SubOperationMatches{{'Blob.Write.WithTagHeaders'}})
      )
      OR @Request[{containers}/blobs/tags&$keys$&] ForAllOfAllValues:StringNotEquals {{'{key}'}}
    )
  )
))";

}  // namespace

json::Object s3_policy(std::span<const TaggedPlace> guarded,
                       std::span<const std::string> guard_arns) {
  const std::string_view partition =
      guard_arns.empty() ? "aws" : cut(cut(guard_arns.front(), ':').second, ':').first;
  json::Array statements;
  const auto deny = [&](const BucketPlace& place, std::string_view name, json::Array actions,
                        json::Object condition) {
    json::Object statement{{"Sid", fmt::format("{}{}", name, statements.size() / 2 + 1)},
                           {"Effect", "Deny"}};
    if (!guard_arns.empty()) {
      statement["Principal"] = "*";
      condition["ArnNotEquals"] =
          json::Object{{"aws:PrincipalArn", json::Array(guard_arns.begin(), guard_arns.end())}};
    }
    statement["Action"] = std::move(actions);
    statement["Resource"] = arn_of_objects(place, partition);
    statement["Condition"] = std::move(condition);
    statements.emplace_back(std::move(statement));
  };

  for (const auto& [place, tag] : guarded) {
    deny(
        place, "AidNoReadUnlessClean", json::Array{"s3:GetObject", "s3:GetObjectVersion"},
        json::Object{{"StringNotEquals",
                      json::Object{{fmt::format("s3:ExistingObjectTag/{}", tag.key), tag.clean}}}});
    deny(place, "AidOnlyTheGuardTags",
         json::Array{"s3:PutObject", "s3:PutObjectTagging", "s3:PutObjectVersionTagging"},
         json::Object{
             {"ForAnyValue:StringEquals", json::Object{{"s3:RequestObjectTagKeys", tag.key}}}});
  }
  return {{"Version", "2012-10-17"}, {"Statement", statements}};
}

std::string azure_condition(std::span<const TaggedPlace> guarded) {
  constexpr std::string_view kContainers =
      "Microsoft.Storage/storageAccounts/blobServices/containers";
  std::vector<std::string> clauses;
  for (const auto& [place, tag] : guarded) {
    // A condition has no escape for a quote. Cut short, the prefix only covers more.
    const std::string_view prefix = cut(place.prefix, '\'').first;
    const std::string or_elsewhere =
        prefix.empty() ? ""
                       : fmt::format("\n  OR @Resource[{}/blobs:path] StringNotStartsWith '{}'",
                                     kContainers, prefix);
    clauses.push_back(fmt::format(kAzureCondition, fmt::arg("containers", kContainers),
                                  fmt::arg("container", place.name),
                                  fmt::arg("or_elsewhere", or_elsewhere), fmt::arg("key", tag.key),
                                  fmt::arg("clean", tag.clean)));
  }
  return fmt::format("{}", fmt::join(clauses, "\nAND\n"));
}

}  // namespace aid::buckets
