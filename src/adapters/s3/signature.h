#pragma once

#include "adapters/s3/aws_credentials.h"

namespace aid::adapters::aws {

// Adds signature version 4, over every header that the request has. Those include "host"
// and "x-amz-content-sha256". `path` and `query` are encoded as they are sent, the query in order.
//
// libcurl can sign too, but 7.88 signs a header that it was told to leave out.
void sign(web::Request& request, std::string_view path, std::string_view query,
          std::string_view region, std::string_view service, const Key& key);

}  // namespace aid::adapters::aws
