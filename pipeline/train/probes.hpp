#pragma once

#include "kilnsight/pipeline/inspector.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "model/model_data.hpp"
#include "train/context.hpp"

// Synthetic defects that measure a trained model.
namespace kilnsight {

struct Probe {
  DefectParameters defect;
  /// The faintest that a person would see set the threshold. The others are plain, and find the smallest size stopped.
  bool calibrates = false;
  /// What members that never saw its part found in its place.
  Evidence evidence;
};

/// The contrast of every plain probe: one for the whole data set, so that the summary can state it.
double plain_contrast(std::span<const TrainingFrame> frames);

/// The `count` probes to paint on one copy of a frame, the widest first.
std::vector<Probe> plan_probes(const TrainingContext& context, const TrainingFrame& frame, int count, double plain,
                               cv::RNG& random);

std::vector<DetectionLimit> detection_limits(std::span<const Probe> probes, const Inspector& inspector);

}  // namespace kilnsight
