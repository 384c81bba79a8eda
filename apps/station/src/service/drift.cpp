#include "service/drift.hpp"

#include "kilnsight/fuzzy/quantile.hpp"
#include "kilnsight/pipeline/dataset.hpp"

namespace kilnsight::station {
namespace {

constexpr double kTrainingTail = 0.05;
// Training images from one afternoon vary less than a healthy line does.
constexpr double kBrightnessMargin = 1.05;
constexpr double kTypicalityMargin = 0.8;

}  // namespace

Baseline baseline_of(std::span<const HeldOut> training) {
  std::vector<double> brightness;
  std::vector<double> typicality;
  for (const HeldOut& image : training) {
    if (image.label != kGood || !image.evidence.judged()) continue;
    brightness.push_back(image.evidence.capture.exposure.brightness);
    typicality.push_back(image.evidence.typicality);
  }
  if (brightness.empty()) return {};
  return {.darkest = fuzzy::quantile(brightness, kTrainingTail) / kBrightnessMargin,
          .brightest = fuzzy::quantile(brightness, 1 - kTrainingTail) * kBrightnessMargin,
          .least_typical = fuzzy::quantile(typicality, kTrainingTail) * kTypicalityMargin};
}

void RunningMedian::add(double value) {
  values_.push_back(value);
  if (values_.size() > window_) values_.pop_front();
}

std::optional<double> RunningMedian::value() const {
  if (values_.size() < window_) return std::nullopt;
  return fuzzy::quantile(values_, 0.5);
}

}  // namespace kilnsight::station
