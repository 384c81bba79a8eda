#pragma once

#include <span>

#include "kilnsight/features/descriptor.hpp"
#include "kilnsight/pipeline/recipe.hpp"
#include "train/inventory/frames.hpp"
#include "train/synthesis/cut_paste.hpp"

namespace kilnsight {

/// What every step of training one detector works from.
struct TrainingContext {
  const Recipe& recipe;
  std::span<const TrainingFrame> frames;
  /// The trained classes and `unknown`, which is the last.
  int classes = 0;
  int folds = 0;
  std::span<const CutOut> cut_outs;
  ProgressMeter& progress;
  std::shared_ptr<const features::Descriptor> descriptor;

  int unknown() const { return classes - 1; }
};

}  // namespace kilnsight
