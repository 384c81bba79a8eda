#pragma once

#include "kilnsight/pipeline/inspector.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "model/model_data.hpp"
#include "train/context.hpp"

namespace kilnsight {

/// A drawn defect of a set size, as judged by a member that never saw its part.
struct Probe {
  DefectParameters defect;
  HeldOut judged;
};

/// The contrast of every probe on a surface where lines stand out from `faintest`.
double probe_contrast(double faintest);

/// A spot or a line, of one of a few set sizes.
DefectParameters probe_defect(const TrainingContext& context, cv::Size frame, double contrast, cv::RNG& random);

/// Whether a probe is plain enough that it must be stopped, and so may set the threshold.
bool calibrates(const Probe& probe);

std::vector<DetectionLimit> detection_limits(std::span<const Probe> probes, const Inspector& inspector);

}  // namespace kilnsight
