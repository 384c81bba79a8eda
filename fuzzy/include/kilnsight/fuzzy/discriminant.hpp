#pragma once

#include <span>

#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

/// One prototype for each class, in the space that parts the classes best: Fisher's linear discriminant, shrunk so that
/// it can take more features than samples.
struct Discriminant {
  /// Features × dimensions. Distances in that space are Mahalanobis distances.
  Matrix projection;
  /// One row for each class.
  Matrix centres;
  /// Added to every squared distance. It is large where the classes overlap, so that no sample is sure of its class.
  double distance_floor = 0;

  /// `labels` run from 0; there must be two classes, and a sample of each. No feature is taken to vary by less than
  /// `least_spread`. The floor is chosen by cross-validation.
  static Discriminant fit(const Matrix& samples, std::span<const int> labels, const Vector& least_spread);

  /// Those of fuzzy c-means. Throws std::invalid_argument for a sample of another size.
  Vector memberships(const Vector& sample) const;
};

}  // namespace kilnsight::fuzzy
