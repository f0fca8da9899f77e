#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "base/deadline.h"

// This process's metrics. Each appears once it is first used. Callable from any thread.
namespace aid::metrics {

// Values come from a fixed set: never a workspace, an id or anything that a user typed.
using Labels = std::map<std::string, std::string>;

struct Gauge {
  const char* name;
  const char* help;

  void set(double value, const Labels& labels = {}) const;
  void set(std::integral auto value, const Labels& labels = {}) const {
    set(static_cast<double>(value), labels);
  }
  // In seconds.
  void set(Duration span, const Labels& labels = {}) const;
  void set_to_now() const;
};

struct Counter {
  const char* name;
  const char* help;

  void add(std::uint64_t amount, const Labels& labels = {}) const;
};

// Of seconds.
struct Histogram {
  const char* name;
  const char* help;
  std::span<const double> bounds;

  // Makes it appear, so that Prometheus sees the first observation as an increase.
  void declare(const Labels& labels = {}) const;
  void observe(Duration span, const Labels& labels = {}) const;
};

// Every metric, in Prometheus's text format.
[[nodiscard]] std::string exposition();

}  // namespace aid::metrics
