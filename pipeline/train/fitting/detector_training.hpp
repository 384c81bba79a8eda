#pragma once

#include "train/fitting/mining.hpp"

namespace kilnsight {

/// Samples cells into `bags`, mines hard ones, and trains a member without each fold. That takes `share` of the work.
Detector train_detector(const TrainingContext& context, double share, std::vector<Bag>& bags);

}  // namespace kilnsight
