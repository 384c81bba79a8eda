#pragma once

#include <cmath>
#include <vector>

#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// How far a tolerance lies beyond the values that training saw.
struct Margin {
  /// With `neither`, training sets no limit.
  enum class Sides { below, above, both, neither };
  Sides sides = Sides::above;
  /// In the check's unit or, if `relative`, as a factor.
  double least = 0;
  /// The margin is at least this many times the range of the values.
  double of_range = 0;
  bool relative = false;
  /// The upper limit stays within these.
  double floor = 0;
  double ceiling = HUGE_VAL;
};

/// The tolerance for a check's training values, of which there must be one.
///
/// It starts from the middle of the values and takes in the others from the inside out, each only if the tolerance so
/// far allows it. So an odd image widens nothing, while a long tail of good ones does.
Tolerance fit_tolerance(std::vector<double> values, const Margin& margin);

}  // namespace kilnsight
