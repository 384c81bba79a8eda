#pragma once

#include <span>

#include "checks/capture_limits.hpp"
#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight {

/// Tells whether a surface as a whole is like one that was trained, from its signature.
struct Familiarity {
  /// Maps a signature to a space in which the training images vary equally in every direction.
  fuzzy::Matrix whitening;
  /// Training signatures, in that space.
  fuzzy::Matrix references;
  /// The squared distance from the nearest reference at which typicality is one half.
  double reach = 1;

  /// From one signature in each row. `reach` comes from the distances of each fold to the others, and `held_out` gets
  /// each row's typicality measured that way.
  static Familiarity fit(const fuzzy::Matrix& signatures, std::span<const int> folds, std::vector<double>& held_out);

  /// From 0 to 1.
  double typicality(std::span<const float> signature) const;
};

/// `unfamiliar`, for a typicality under one half.
std::optional<Fault> check_typicality(double typicality);

}  // namespace kilnsight
