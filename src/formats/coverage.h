#pragma once

#include <map>

#include "formats/bytes.h"

namespace aid::formats {

// Which bytes of one part have been unpacked, so that nothing searches them again.
class Coverage {
 public:
  void cover(Bytes bytes);
  // The first range of `bytes` that is not covered. Empty if there is none.
  [[nodiscard]] Bytes first_gap(Bytes bytes) const;
  [[nodiscard]] bool covers(const char* byte) const { return first_gap({byte, 1}).empty(); }

 private:
  // Start and end of ranges that neither overlap nor touch.
  std::map<const char*, const char*> ranges_;
};

}  // namespace aid::formats
