#include "base/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace aid::metrics {
namespace {

prometheus::Registry& registry() {
  static prometheus::Registry instance;
  return instance;
}

double seconds_of(Duration span) {
  return std::chrono::duration<double>(span).count();
}

prometheus::Gauge& series_of(const Gauge& gauge, const Labels& labels) {
  return prometheus::BuildGauge()
      .Name(gauge.name)
      .Help(gauge.help)
      .Register(registry())
      .Add(labels);
}

prometheus::Histogram& series_of(const Histogram& histogram, const Labels& labels) {
  return prometheus::BuildHistogram()
      .Name(histogram.name)
      .Help(histogram.help)
      .Register(registry())
      .Add(labels, std::vector(histogram.bounds.begin(), histogram.bounds.end()));
}

}  // namespace

void Gauge::set(double value, const Labels& labels) const {
  series_of(*this, labels).Set(value);
}

void Gauge::set(Duration span, const Labels& labels) const {
  set(seconds_of(span), labels);
}

void Gauge::set_to_now() const {
  series_of(*this, {}).SetToCurrentTime();
}

void Counter::add(std::uint64_t amount, const Labels& labels) const {
  prometheus::BuildCounter()
      .Name(name)
      .Help(help)
      .Register(registry())
      .Add(labels)
      .Increment(static_cast<double>(amount));
}

void Histogram::declare(const Labels& labels) const {
  series_of(*this, labels);
}

void Histogram::observe(Duration span, const Labels& labels) const {
  series_of(*this, labels).Observe(seconds_of(span));
}

std::string exposition() {
  return prometheus::TextSerializer().Serialize(registry().Collect());
}

}  // namespace aid::metrics
