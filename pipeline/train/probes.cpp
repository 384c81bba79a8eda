#include "train/probes.hpp"

#include <map>

#include "kilnsight/fuzzy/quantile.hpp"
#include "train/synthesis/chance.hpp"
#include "train/synthesis/scene.hpp"

namespace kilnsight {
namespace {

// A person is taken to see a dark mark whose contrast is the root of the summed squares of these two.
struct Visibility {
  double on_plain_glaze;
  /// Times the surface's grain at the mark's own scale.
  double times_grain;

  double contrast(const SurfaceLook& look, double scale) const {
    return std::min(0.9, std::hypot(on_plain_glaze, times_grain * look.detail_at(scale).grain));
  }
};
constexpr Visibility kFaintCrack{0.13, 3.3};
constexpr Visibility kFaintSpot{0.125, 9};
constexpr Visibility kFaintStain{0.2, 5};
// The eye follows a straight line far below the contrast of a crack.
constexpr Visibility kFaintStripe{0.05, 1.5};
constexpr Visibility kPlainMark{0.22, 5};

// In pixels.
constexpr double kPlainSpots[] = {3, 4, 6, 8, 11, 15, 20, 30};
constexpr double kPlainLines[] = {12, 24, 48, 96, 192};

DefectParameters faintest_defect(DefectKind kind, const Canvas& canvas, cv::RNG& random) {
  const SurfaceLook& look = canvas.look;
  DefectParameters defect{.kind = kind, .width = std::max(1.5, 1.5 * look.blur), .blur = look.blur};
  if (kind == DefectKind::crack) {
    defect.size = std::clamp(canvas.part_width / 3, 40.0, 150.0) * log_uniform(random, 0.8, 1.25);
    defect.contrast = -kFaintCrack.contrast(look, defect.seen_width());
  } else if (kind == DefectKind::stripe) {
    defect.size = defect.width;
    defect.contrast = kFaintStripe.contrast(look, defect.seen_width());
  } else if (kind == DefectKind::spot) {
    defect.size = std::max(10.0, 8 * look.blur);
    defect.contrast = -kFaintSpot.contrast(look, defect.size);
  } else {
    defect.size = canvas.part_width / 3;
    defect.contrast = -kFaintStain.contrast(look, defect.size / 2);
  }
  return defect;
}

DefectParameters plain_defect(const Canvas& canvas, double contrast, cv::RNG& random) {
  constexpr int kSpots = std::size(kPlainSpots);
  const int step = random.uniform(0, kSpots + static_cast<int>(std::size(kPlainLines)));
  return {step < kSpots ? DefectKind::spot : DefectKind::scratch,
          step < kSpots ? kPlainSpots[step] : kPlainLines[step - kSpots], 1.5, -contrast, canvas.look.blur};
}

}  // namespace

double plain_contrast(std::span<const TrainingFrame> frames) {
  std::vector<double> contrasts;
  for (const TrainingFrame& frame : frames) contrasts.push_back(kPlainMark.contrast(frame.look, 2));
  return std::ceil(20 * fuzzy::quantile(contrasts, 0.5)) / 20;
}

std::vector<Probe> plan_probes(const TrainingContext& context, const TrainingFrame& frame, int count, double plain,
                               cv::RNG& random) {
  if (context.descriptor->has_one_cell()) return {{wide_defect(frame.area.size(), random), true}};
  const Canvas canvas = canvas_of(frame, *context.descriptor);
  std::vector<Probe> probes;
  if (chance(random, 0.2)) probes.push_back({faintest_defect(DefectKind::stain, canvas, random), true});
  if (canvas.printed) probes.push_back({faintest_defect(DefectKind::stripe, canvas, random), true});
  while (std::ssize(probes) < count) {
    const DefectKind kind = chance(random, 0.75) ? DefectKind::crack : DefectKind::spot;
    probes.push_back(chance(random, 0.5) ? Probe{faintest_defect(kind, canvas, random), true}
                                         : Probe{plain_defect(canvas, plain, random)});
  }
  std::ranges::stable_sort(probes, std::greater(), [](const Probe& probe) {
    return std::tuple(probe.defect.kind == DefectKind::stain, probe.defect.kind == DefectKind::stripe,
                      probe.defect.size);
  });
  return probes;
}

std::vector<DetectionLimit> detection_limits(std::span<const Probe> probes, const Inspector& inspector) {
  // A claim of nine in ten needs more than that from a few dozen tries.
  constexpr double kMostMissed = 0.05;
  constexpr int kLeastTries = 20;
  std::vector<DetectionLimit> limits;
  for (const DefectKind kind : {DefectKind::spot, DefectKind::scratch}) {
    struct Tally {
      int tried = 0;
      int missed = 0;
    };
    std::map<double, Tally, std::greater<>> by_size;
    std::vector<double> widths;
    DetectionLimit limit{.kind = kind == DefectKind::spot ? "spot" : "line"};
    for (const auto& [defect, calibrates, evidence] : probes) {
      if (calibrates || defect.kind != kind) continue;
      limit.contrast = -defect.contrast;
      widths.push_back(defect.seen_width());
      ++by_size[defect.size].tried;
      by_size[defect.size].missed += inspector.decide("", {&evidence, 1}).route == Route::accept ? 1 : 0;
    }
    if (widths.empty()) continue;
    if (kind == DefectKind::scratch) limit.width = std::ceil(fuzzy::quantile(widths, 0.5));
    for (const auto& [size, tally] : by_size) {
      if (tally.missed > kMostMissed * tally.tried) break;
      if (tally.tried >= kLeastTries) limit.size = size;
    }
    limits.push_back(limit);
  }
  return limits;
}

}  // namespace kilnsight
