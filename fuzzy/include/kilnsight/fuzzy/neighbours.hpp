#pragma once

#include <span>

#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

/// Fuzzy k-nearest neighbours: μ_j(x) = Σ μ_j(x_i) w_i / Σ w_i over the k nearest, w_i = ‖x − x_i‖^(−2/(m−1)).
struct Neighbours {
  Matrix samples;
  /// Samples × classes: each training sample's membership in each class.
  Matrix grades;
  /// All samples vote if there are fewer.
  int k = 7;
  double fuzzifier = 2;

  /// Queries × classes. Throws std::invalid_argument.
  Matrix class_memberships(const Matrix& queries) const;
};

/// One in each sample's own class, zero in the others.
Matrix crisp_grades(std::span<const int> labels, int classes);

/// Keller's grades: 0.51 in the sample's own class, and 0.49 shared as its k nearest neighbours' classes are.
Matrix neighbour_grades(const Matrix& samples, std::span<const int> labels, int classes, int k);

}  // namespace kilnsight::fuzzy
