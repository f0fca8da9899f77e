#pragma once

#include <glib-object.h>

#include <memory>

namespace aid::inspector {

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

}  // namespace aid::inspector
