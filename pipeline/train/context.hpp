#pragma once

#include <span>

#include "kilnsight/pipeline/recipe.hpp"
#include "train/inventory/frames.hpp"
#include "train/synthesis/cut_paste.hpp"

namespace kilnsight {

struct FeatureSet;

/// What every step of training works from.
struct Course {
  const Recipe& recipe;
  std::span<const Shot> shots;
  const FeatureSet& features;
  /// The trained classes and `unknown`, which is the last.
  int classes = 0;
  int folds = 0;
  std::vector<Clipping> clippings;

  int unknown() const { return classes - 1; }
  bool by_cell() const { return recipe.classifier.level == Level::cell; }
};

}  // namespace kilnsight
