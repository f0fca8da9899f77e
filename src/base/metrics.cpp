#include "base/metrics.h"

#include <prometheus/gauge.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace aid::metrics {
namespace {

prometheus::Registry& registry() {
  static prometheus::Registry instance;
  return instance;
}

}  // namespace

void Gauge::set(double value) const {
  prometheus::BuildGauge().Name(name).Help(help).Register(registry()).Add({}).Set(value);
}

std::string exposition() {
  return prometheus::TextSerializer().Serialize(registry().Collect());
}

}  // namespace aid::metrics
