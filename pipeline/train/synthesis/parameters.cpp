#include "train/synthesis/chance.hpp"
#include "train/synthesis/synthetic_defect.hpp"

namespace kilnsight {
namespace {

struct KindOptions {
  DefectKind kind;
  /// How often it is made, beside the other kinds.
  double weight;
  /// In a level's pixels; and the most as a share of the part's width.
  double least_size;
  double most_size;
  double most_of_part;
  /// The faintest that is learned has this contrast, plus this many times the surface's marks at its own scale. Fainter
  /// ones would teach that those marks are defects.
  double faintest;
  double times_marks;
  double plainest;
  /// How often it is darker than the surface, and not brighter.
  double darker;
};

using enum DefectKind;
constexpr KindOptions kKinds[] = {
    {spot, 30, 3.5, 40, 0.5, 0.088, 6.8, 0.8, 0.8},   {scratch, 12, 16, 300, 1, 0.066, 5.1, 0.7, 0.7},
    {crack, 22, 20, 400, 1.2, 0.055, 3.4, 0.6, 0.92}, {chip, 14, 14, 140, 0.5, 0.11, 6.8, 0.9, 0.65},
    {patch, 32, 60, 400, 2, 0.033, 1.2, 0.5, 0.6},    {stain, 7, 14, 90, 0.7, 0.077, 6.8, 0.4, 0.8},
    {band, 7, 6, 60, 0.5, 0.077, 6.8, 0.4, 0.7},      {bald, 3, 30, 200, 0.8, 0, 0, 0, 0},
    {rough, 3, 20, 150, 0.8, 0.022, 2.6, 0.25, 0},
};

// What a printer leaves from one edge to the other: the line of a blocked nozzle, or the band of a weak head.
constexpr KindOptions kStripes{stripe, 0, 1, 60, 0.3, 0.03, 1.5, 0.25, 0.4};
constexpr double kStripeShare = 0.08;

const KindOptions& options_of(DefectKind kind) {
  return kind == stripe ? kStripes : *std::ranges::find(kKinds, kind, &KindOptions::kind);
}

const KindOptions& random_kind(cv::RNG& random) {
  double total = 0;
  for (const KindOptions& each : kKinds) total += each.weight;
  double left = random.uniform(0.0, total);
  return *std::find_if(std::begin(kKinds), std::end(kKinds) - 1,
                       [&](const KindOptions& each) { return (left -= each.weight) < 0; });
}

double faintest_contrast(const DefectParameters& defect, const Canvas& canvas) {
  const KindOptions& options = options_of(defect.kind);
  const bool is_line = defect.kind == scratch || defect.kind == crack;
  // The eye finds a sharp patch by its edge, and roughness is fine detail.
  const double scale = is_line                ? defect.seen_width()
                       : defect.kind == patch ? 8
                       : defect.kind == rough ? 2
                                              : defect.size;
  // The smaller a mark is, the deeper it must be.
  const double smallness = std::sqrt(std::max(1.0, is_line               ? 60 / defect.size
                                                   : defect.kind == spot ? std::pow(9 / defect.size, 2)
                                                                         : 1));
  return smallness * (options.faintest + options.times_marks * canvas.look.detail_at(scale * canvas.reduction).marks);
}

}  // namespace

DefectParameters random_defect(const Canvas& canvas, cv::RNG& random) {
  const KindOptions& options = canvas.printed && chance(random, kStripeShare) ? kStripes : random_kind(random);
  const double most = std::min(options.most_size, options.most_of_part * canvas.part_width);
  DefectParameters defect{options.kind, log_uniform(random, std::min(options.least_size, most / 2), most),
                          log_uniform(random, 1, options.kind == crack ? 3.5 : 5), 0,
                          log_uniform(random, 0.4, std::max(1.0, 1.3 * canvas.look.blur / canvas.reduction))};
  if (options.kind == bald) return defect;
  const double contrast =
      log_uniform(random, std::min(faintest_contrast(defect, canvas), 0.7 * options.plainest), options.plainest);
  defect.contrast = chance(random, options.darker) ? -contrast : 1.3 * contrast;
  return defect;
}

DefectParameters wide_defect(cv::Size frame, cv::RNG& random) {
  const double contrast = random.uniform(0.15, 0.4) * (chance(random, 0.5) ? 1 : -1);
  return {.kind = patch, .size = std::sqrt(frame.area()) * random.uniform(0.8, 1.4), .contrast = contrast, .blur = 1};
}

}  // namespace kilnsight
