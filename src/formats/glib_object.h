#pragma once

#include <glib-object.h>

#include <memory>
#include <string>

#include "formats/bytes.h"

namespace aid::formats {

struct Unreference {
  void operator()(void* object) const { g_object_unref(object); }
};

// Owns one reference to a GLib object.
template <typename T>
using Held = std::unique_ptr<T, Unreference>;

// Null if `object` is not of that type.
template <typename T>
[[nodiscard]] T* as(void* object, GType type) {
  const bool is = g_type_check_instance_is_a(static_cast<GTypeInstance*>(object), type) != 0;
  return is ? static_cast<T*>(object) : nullptr;
}

// As UTF-8. Empty if the bytes are not of that character set, which main() must have loaded.
[[nodiscard]] inline std::string utf8_from(const char* character_set, Bytes bytes) {
  const std::unique_ptr<char, void (*)(void*)> text(
      g_convert(bytes.data(), static_cast<gssize>(bytes.size()), "UTF-8", character_set, nullptr,
                nullptr, nullptr),
      g_free);
  return text ? text.get() : "";
}

// Little-endian. Empty if the bytes are not UTF-8.
[[nodiscard]] inline std::string utf16_from_utf8(Bytes bytes) {
  glong length = 0;
  const std::unique_ptr<gunichar2, void (*)(void*)> units(
      g_utf8_to_utf16(bytes.empty() ? "" : bytes.data(), std::ssize(bytes), nullptr, &length,
                      nullptr),
      g_free);
  std::string wide;
  for (glong i = 0; units && i < length; ++i) {
    wide += little_endian(units.get()[i], 2);
  }
  return wide;
}

}  // namespace aid::formats
