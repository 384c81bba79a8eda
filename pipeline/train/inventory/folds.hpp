#pragma once

#include <span>

#include "train/inventory/frames.hpp"

namespace kilnsight {

/// Deals whole parts to at most `folds` folds, each class as evenly as it can. Returns how many folds got one.
int deal_folds(std::span<TrainingFrame> frames, int folds, int seed);

}  // namespace kilnsight
