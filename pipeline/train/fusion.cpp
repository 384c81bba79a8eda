#include "train/fusion.hpp"

#include <set>

#include "base/statistics.hpp"
#include "decide/calibration.hpp"
#include "kilnsight/fuzzy/quantile.hpp"
#include "train/fitting/prior_training.hpp"

namespace kilnsight {
namespace {

std::vector<double> good_scores(std::span<const Sighting> sightings, std::size_t level) {
  std::vector<double> scores;
  for (const Sighting& sighting : sightings) {
    if (!sighting.good.empty()) scores.push_back(sighting.good[level].score());
  }
  return scores;
}

// A distance is no log-odds. It is scaled so that good parts spread over the same scores as they do by their texture.
void match_scale(const std::vector<double>& texture, std::size_t level, std::span<Sighting> sightings,
                 Detector& detector) {
  const auto spread = [](const std::vector<double>& scores) {
    return std::max(0.5, fuzzy::quantile(scores, 0.84) - fuzzy::quantile(scores, 0.16));
  };
  const std::vector<double> own = good_scores(sightings, level);
  constexpr double kBlendInSpreads = 1.5;
  detector.blend = kBlendInSpreads * spread(texture);
  detector.gain = spread(texture) / spread(own);
  detector.offset = fuzzy::quantile(texture, 0.5) - detector.gain * fuzzy::quantile(own, 0.5);
  for (Sighting& sighting : sightings) {
    sighting.whole[level].scale(detector.gain);
    if (!sighting.good.empty()) sighting.good[level].scale(detector.gain);
    for (auto& [probe, detections] : sighting.probes) detections[level].scale(detector.gain);
  }
}

// Log-odds are one scale already, but a level with little surface to learn from errs widely on new parts. It is lowered
// until nearly all good parts score less there than the usual one does at the finer levels, so it stops only what is
// plain.
void fit_offsets(std::span<const TrainingFrame> frames, std::span<Sighting> sightings, std::span<Detector> detectors) {
  constexpr double kNearlyAll = 0.95;
  std::vector<double> finer;
  for (std::size_t level = 0; level < detectors.size(); ++level) {
    Detector& detector = detectors[level];
    if (detector.descriptor->pretrained) return match_scale(finer, level, sightings, detector);
    const std::vector<double> scores = good_scores(sightings, level);
    if (is_scarce(frames, *detector.descriptor))
      detector.offset = std::min(0.0, fuzzy::quantile(finer, 0.5) - fuzzy::quantile(scores, kNearlyAll));
    finer.resize(scores.size(), -HUGE_VAL);
    for (std::size_t k = 0; k < scores.size(); ++k) finer[k] = std::max(finer[k], scores[k] + detector.offset);
  }
}

double frame_score(const Detections& whole, std::span<const Detector> detectors, double lower = 0) {
  double score = whole.front().score();
  for (std::size_t level = 1; level < detectors.size(); ++level)
    score = std::max(score, whole[level].score() + detectors[level].offset - lower);
  return score;
}

// The coarse levels are lowered by as much as ranks the real defects best.
void lower_coarse_levels(std::span<const TrainingFrame> frames, std::span<const Sighting> sightings,
                         std::span<Detector> detectors) {
  const auto ranking = [&](double lower) {
    std::vector<double> good;
    std::vector<double> defective;
    for (std::size_t k = 0; k < frames.size(); ++k)
      (frames[k].good() ? good : defective).push_back(frame_score(sightings[k].whole, detectors, lower));
    return area_under_roc(good, defective);
  };
  // In log-odds. A plain stain scores several times the last, so it is stopped either way.
  constexpr std::array kSteps{0.0, 1.0, 2.0, 3.0};
  const double lower = *std::ranges::max_element(kSteps, {}, ranking);
  for (Detector& detector : detectors.subspan(1)) detector.offset -= lower;
}

void add_prior(std::span<const TrainingFrame> frames, std::span<Sighting> sightings, std::span<Detector> detectors) {
  if (sightings.front().whole.front().extremes.empty() ||
      std::ranges::count_if(frames, &TrainingFrame::good) < kEnoughGoodImages)
    return;
  std::vector<PriorSample> samples;
  samples.reserve(frames.size());
  for (std::size_t k = 0; k < frames.size(); ++k) {
    const Detections& whole = sightings[k].whole;
    samples.push_back({whole.front().extremes, frame_score(whole, detectors), frames[k].good(), frames[k].fold});
  }
  const TrainedPrior trained = train_prior(samples);
  detectors.front().prior = trained.prior;
  for (std::size_t k = 0; k < frames.size(); ++k) {
    sightings[k].whole.front().prior = trained.held_out[k];
    for (auto& [probe, detections] : sightings[k].probes) detections.front().prior = trained.held_out[k];
  }
}

}  // namespace

bool has_enough_defects(std::span<const TrainingFrame> frames) {
  std::set<int> defective_parts;
  for (const TrainingFrame& frame : frames) {
    if (!frame.good() && frame.fair) defective_parts.insert(frame.part);
  }
  return std::ssize(defective_parts) >= kEnoughDefectiveParts && std::ranges::any_of(frames, &TrainingFrame::good);
}

void fit_fusion(std::span<const TrainingFrame> frames, std::span<Sighting> sightings, std::span<Detector> detectors) {
  fit_offsets(frames, sightings, detectors);
  if (!has_enough_defects(frames)) return;
  lower_coarse_levels(frames, sightings, detectors);
  add_prior(frames, sightings, detectors);
  // Real defects now set the threshold. Each member has seen other ones, so they disagree more than on synthetic ones.
  for (Detector& detector : detectors) detector.dissent_weight = 1;
}

}  // namespace kilnsight
