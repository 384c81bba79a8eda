#pragma once

#include "detect/detector.hpp"

namespace kilnsight {

/// A training frame, as the detectors that never saw its fold judged it.
struct PriorSample {
  std::span<const float> extremes;
  double score = 0;
  bool good = true;
  int fold = 0;
};

struct TrainedPrior {
  /// Unset if it ranks the held-out frames no better than their scores alone.
  std::optional<SurfacePrior> prior;
  /// For each sample, the log-odds of a prior that never saw its fold.
  std::vector<double> held_out;
};

TrainedPrior train_prior(std::span<const PriorSample> samples);

}  // namespace kilnsight
