#pragma once

#include <atomic>

#include "api/upload_body.h"
#include "db/database.h"
#include "threads/loop.h"

namespace aid::api {

// The largest file that the scan workers can give a verdict, as they have reported it. While they
// or the database are down, the last that was known holds. Callable from any thread.
class ScanLimit : Pinned {
 public:
  // Until a worker has ever reported, a file of over `presumed` bytes is told to come again.
  ScanLimit(db::Database& database, std::uint64_t presumed);

  // The lower of the two.
  [[nodiscard]] SizeLimit applied_to(SizeLimit other) const;

 private:
  void refresh();

  db::Database& database_;
  std::uint64_t presumed_;
  // Zero until it is known.
  std::atomic<std::uint64_t> reported_ = 0;
  Loop loop_;
};

}  // namespace aid::api
