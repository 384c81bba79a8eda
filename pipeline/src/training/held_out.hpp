#pragma once

#include "kilnsight/pipeline/inspector.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "training/harvest.hpp"

namespace kilnsight {

/// A drawn defect of a set size, as judged by a voter that never saw its part.
struct Probe {
  Sketch sketch;
  HeldOut judged;
};

struct Trial {
  /// One for each shot.
  std::vector<HeldOut> shots;
  /// Where good images are too few to calibrate on: the unmarked surface of each marked one.
  std::vector<HeldOut> unmarked;
  std::vector<Probe> probes;
};

/// Judges every shot, and defects drawn on it, with the voter that was trained without its fold.
Trial judge_held_out(const Course& course, const Classifier& classifier);

/// Whether a probe is plain enough that it must be stopped, and so may set the threshold.
bool calibrates(const Probe& probe);

std::vector<DetectionLimit> detection_limits(std::span<const Probe> probes, const Inspector& inspector);

}  // namespace kilnsight
