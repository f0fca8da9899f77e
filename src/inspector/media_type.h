#pragma once

#include <memory>
#include <string>

#include "inspector/bytes.h"

struct magic_set;

namespace aid::inspector {

// Names the type of a file from its content.
class TypeDetector {
 public:
  // Loads libmagic's database, and throws if it cannot.
  TypeDetector();

  [[nodiscard]] std::string type_of(Bytes bytes) const;

 private:
  std::unique_ptr<magic_set, void (*)(magic_set*)> magic_;
};

}  // namespace aid::inspector
