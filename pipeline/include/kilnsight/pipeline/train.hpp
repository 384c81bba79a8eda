#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kilnsight/pipeline/dataset.hpp"
#include "kilnsight/pipeline/model.hpp"

namespace kilnsight {

/// A training image that a person should look at again.
struct Suspect {
  std::string file;
  std::string why;
};

/// The smallest drawn defect of one kind that held-out classifiers stopped at least nine times in ten.
struct DetectionLimit {
  std::string kind;  ///< "spot" or "line".
  /// A spot's diameter or a line's length in pixels; unset if no size was stopped that often.
  std::optional<double> size;
  /// Its difference in brightness, as a share of the surface's.
  double contrast = 0;
};

struct Training {
  Model model;
  std::vector<Suspect> suspects;
  std::vector<DetectionLimit> limits;
};

/// Told the share of the work that is done, from one thread at a time.
using Progress = std::function<void(double share)>;

/// Trains and calibrates. The same data and recipe give the same model at any thread count. Throws InputError.
Training train(const Dataset& dataset, const Recipe& recipe, const Notify& warn = {}, const Progress& progress = {});

/// A fold from 0 to `folds` − 1 for each example. Images of one part share a fold, whether their names or their pixels
/// say that they are one.
std::vector<int> assign_folds(const Dataset& dataset, const Recipe& recipe, int folds);

/// What a new model can be expected to do, from its held-out images, and what to look at again: lines for a terminal.
std::string training_summary(const Training& training);

}  // namespace kilnsight
