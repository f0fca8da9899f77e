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
  const bool is_of_bucket = !guard_arns.empty();
  json::Array statements;
  const auto deny = [&](std::string_view name, json::Array actions, std::string_view resource,
                        json::Object condition) {
    json::Object statement{{"Sid", fmt::format("{}{}", name, statements.size() + 1)},
                           {"Effect", "Deny"}};
    if (is_of_bucket) {
      statement["Principal"] = "*";
      condition["ArnNotEquals"] =
          json::Object{{"aws:PrincipalArn", json::Array(guard_arns.begin(), guard_arns.end())}};
    }
    statement["Action"] = std::move(actions);
    statement["Resource"] = resource;
    if (!condition.empty()) {
      statement["Condition"] = std::move(condition);
    }
    statements.emplace_back(std::move(statement));
  };
  const auto condition = [](std::string_view test, std::string_view key, std::string_view value) {
    return json::Object{{test, json::Object{{key, value}}}};
  };

  for (const auto& [place, tag] : guarded) {
    const std::string objects = arn_of_objects(place, partition);
    const std::string existing = fmt::format("s3:ExistingObjectTag/{}", tag.key);
    deny("AidNoReadUnlessClean", json::Array{"s3:GetObject", "s3:GetObjectVersion"}, objects,
         condition("StringNotEquals", existing, tag.clean));
    // As widely as the policy reaches, since a copy brings the tags of its source along.
    deny("AidOnlyTheGuardTags",
         json::Array{"s3:PutObject", "s3:PutObjectTagging", "s3:PutObjectVersionTagging"},
         is_of_bucket ? arn_of_objects({.name = place.name}, partition) : "arn:aws:s3:::*",
         condition("ForAnyValue:StringEquals", "s3:RequestObjectTagKeys", tag.key));
    // Tags are replaced as a whole. AWS asks for these rights at an upload with tags too, so there
    // it takes the condition. MinIO would test that against the new tags.
    deny("AidVerdictStays",
         json::Array{"s3:PutObjectTagging", "s3:PutObjectVersionTagging", "s3:DeleteObjectTagging",
                     "s3:DeleteObjectVersionTagging"},
         objects, is_of_bucket ? condition("Null", existing, "false") : json::Object());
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
