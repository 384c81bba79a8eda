#include "station/service/drift.hpp"

#include <map>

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
  // Where good images are few, as with YOLO boxes alone, the unmarked surface of a defective image is listed again as
  // good. Only its first entry has the typicality.
  std::map<std::pair<std::string, int>, double> measured;
  for (const HeldOut& image : training) {
    const double first =
        measured.try_emplace({image.evidence.file, image.evidence.page}, image.evidence.typicality).first->second;
    if (image.label != kGood || !image.evidence.judged()) continue;
    brightness.push_back(image.evidence.capture.exposure.brightness);
    typicality.push_back(image.evidence.typicality > 0 ? image.evidence.typicality : first);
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
