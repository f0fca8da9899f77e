#pragma once

#include "api/service.h"

// Each route answers its call exactly once, at once or later, unless it returns a fault.
namespace aid::api {

[[nodiscard]] Result<> post_upload(const Call& call);
[[nodiscard]] Result<> get_version(const Call& call);
[[nodiscard]] Result<> get_content(const Call& call);
[[nodiscard]] Result<> get_document(const Call& call);
[[nodiscard]] Result<> list_documents(const Call& call);
[[nodiscard]] Result<> get_workspace(const Call& call);
[[nodiscard]] Result<> patch_workspace(const Call& call);

}  // namespace aid::api
