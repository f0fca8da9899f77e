#include "support/clouds.h"

#include <fmt/core.h>

#include "support/servers.h"

namespace aid::test {
namespace {

std::string address(std::size_t which) {
  static const Servers kClouds("clouds.py");
  return kClouds.address(which);
}

}  // namespace

Settings azurite_settings() {
  static int count = 0;
  return must(Settings::load(
      {{"AID_QUEUE", "azure"},
       {"AID_BLOB_STORE", "azure"},
       {"AID_AZURE_CONNECTION_STRING",
        fmt::format(
            "AccountName=account{0};AccountKey={3};BlobEndpoint=http://127.0.0.1:{1}/account{0};"
            "QueueEndpoint=http://127.0.0.1:{2}/account{0}",
            count++, address(0), address(1), address(2))}},
      {}));
}

std::optional<Settings> seaweedfs_settings() {
  static int count = 0;
  if (address(3) == "0") {
    return std::nullopt;
  }
  return must(Settings::load({{"AID_BLOB_STORE", "s3"},
                              {"AID_S3_BUCKET", fmt::format("bucket{}", count++)},
                              {"AWS_ENDPOINT_URL", "http://127.0.0.1:" + address(3)},
                              {"AWS_ACCESS_KEY_ID", "tests"},
                              {"AWS_SECRET_ACCESS_KEY", "only+for/tests"}},
                             {}));
}

}  // namespace aid::test
