#pragma once

#include <map>
#include <string>
#include <string_view>

namespace aid {

// For each choice of AID_BLOB_STORE, the setting that says where that store is.
[[nodiscard]] inline const std::map<std::string_view, std::string>& store_places() {
  static const std::map<std::string_view, std::string> kPlaces{
      {"file", "AID_BLOB_DIR"}, {"azure", "AID_AZURE_CONTAINER"}, {"s3", "AID_S3_BUCKET"}};
  return kPlaces;
}

}  // namespace aid
