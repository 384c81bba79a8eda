#pragma once

#include "kilnsight/fuzzy/choices.hpp"
#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

/// Maps each feature x to (x − offset) / scale.
struct Normaliser {
  Vector offset;
  /// Always positive: one for a constant feature.
  Vector scale;

  /// Throws std::invalid_argument if there is no sample, or a value is not finite.
  static Normaliser fit(const Matrix& training, Scaling scaling);

  Matrix apply(const Matrix& samples) const;
  /// Back to the input's units.
  Matrix restore(const Matrix& normalised) const;
};

}  // namespace kilnsight::fuzzy
