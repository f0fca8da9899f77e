#pragma once

#include <string>

#include "formats/container.h"

namespace aid::formats::pdf {

// Writes a picture with each long run of one colour cut short. A blank page has 25 MB of pixels,
// which would put ordinary documents over every limit, and nothing can hide in it. A picture that
// starts as a file does is written whole.
class PixelWriter {
 public:
  explicit PixelWriter(Container& container) : container_(container) {}

  bool write(Bytes pixels);
  void finish();

 private:
  Container& container_;
  std::string waiting_;
  bool has_begun_ = false;
  bool is_a_file_ = false;
};

}  // namespace aid::formats::pdf
