#pragma once

#include <memory>
#include <string>

#include "formats/bytes.h"

struct magic_set;

namespace aid::formats {

// Names the type of a file from its content.
class TypeDetector {
 public:
  // Loads libmagic's database, and throws if it cannot.
  TypeDetector();

  [[nodiscard]] std::string type_of(Bytes bytes) const;

 private:
  [[nodiscard]] std::string magic_type_of(Bytes bytes) const;

  std::unique_ptr<magic_set, void (*)(magic_set*)> magic_;
};

}  // namespace aid::formats
