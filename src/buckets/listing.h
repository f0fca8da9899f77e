#pragma once

#include "buckets/place.h"
#include "db/database.h"

namespace aid::buckets {

// Lists one page of the bucket that is due next, and looks at the objects that the database then
// has doubts about. False if no page is due. A fault of the bucket is recorded there, and not
// returned.
[[nodiscard]] Result<bool> list_next_page(db::Database& database, OpenBuckets& buckets,
                                          Duration lease);

}  // namespace aid::buckets
