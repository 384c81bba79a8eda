#include "train/probes.hpp"

#include <map>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

constexpr double kProbeSpots[] = {3, 4, 6, 8, 11, 15, 20};
constexpr double kProbeLines[] = {12, 24, 48, 96};

}  // namespace

// A quarter of the surface's brightness on any glaze, plain or veined; up to a half on a surface as rough as ground
// stone.
double probe_contrast(double faintest) { return std::max(0.25, 4.7 * faintest * faintest); }

DefectParameters probe_defect(const TrainingContext& context, cv::Size frame, double contrast, cv::RNG& random) {
  if (context.descriptor->has_one_cell()) return wide_defect(frame, random);
  const auto spots = static_cast<int>(std::size(kProbeSpots));
  const int choice = random.uniform(0, spots + static_cast<int>(std::size(kProbeLines)));
  if (choice < spots) return {DefectKind::spot, kProbeSpots[choice], -contrast};
  return {DefectKind::line, kProbeLines[choice - spots], -contrast};
}

bool calibrates(const Probe& probe) {
  // Good parts with a rough surface, on which the contrast is high, carry specks of their own.
  const double least_spot = std::max(6.0, 16 * std::abs(probe.defect.contrast));
  constexpr double kLeastLine = 48;
  return probe.defect.size >= (probe.defect.kind == DefectKind::spot ? least_spot : kLeastLine);
}

std::vector<DetectionLimit> detection_limits(std::span<const Probe> probes, const Inspector& inspector) {
  std::vector<DetectionLimit> limits;
  for (const DefectKind kind : {DefectKind::spot, DefectKind::line}) {
    struct Tally {
      int drawn = 0;
      int stopped = 0;
    };
    std::map<double, Tally, std::greater<>> by_size;
    std::vector<double> contrasts;
    for (const auto& [defect, judged] : probes) {
      if (defect.kind != kind) continue;
      contrasts.push_back(-defect.contrast);
      ++by_size[defect.size].drawn;
      by_size[defect.size].stopped += inspector.decide("", {&judged.evidence, 1}).route != Route::accept ? 1 : 0;
    }
    if (by_size.empty()) continue;
    DetectionLimit& limit = limits.emplace_back(DetectionLimit{.kind = kind == DefectKind::spot ? "spot" : "line",
                                                               .contrast = fuzzy::quantile(contrasts, 0.5)});
    for (const auto& [size, tally] : by_size) {
      if (10 * tally.stopped < 9 * tally.drawn) break;
      limit.size = size;
    }
  }
  return limits;
}

}  // namespace kilnsight
