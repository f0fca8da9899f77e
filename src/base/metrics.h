#pragma once

#include <string>

// This process's metrics. None has a label for a workspace. Callable from any thread.
namespace aid::metrics {

// Appears once it is first set.
struct Gauge {
  const char* name;
  const char* help;

  void set(double value) const;
};

// Every metric, in Prometheus's text format.
[[nodiscard]] std::string exposition();

}  // namespace aid::metrics
