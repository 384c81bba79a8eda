#pragma once

#include "train/fitting/mining.hpp"
#include "train/probes.hpp"

namespace kilnsight {

struct Trial {
  /// One for each shot.
  std::vector<HeldOut> shots;
  /// Where good images are too few to calibrate on: the unmarked surface of each marked one.
  std::vector<HeldOut> unmarked;
  std::vector<Probe> probes;
};

/// Judges every shot, and defects drawn on it, with the voter that was trained without its fold.
Trial judge_held_out(const Course& course, const Classifier& classifier);

}  // namespace kilnsight
