#pragma once

#include <span>

#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight {

/// The signatures of trained surfaces, which tell another product from this one.
struct SurfaceReferences {
  /// Maps a signature to a space in which the training images vary equally in every direction.
  fuzzy::Matrix whitening;
  /// Training signatures, in that space.
  fuzzy::Matrix points;

  /// From one signature in each row.
  static SurfaceReferences fit(const fuzzy::Matrix& signatures);

  /// The distance to the nearest reference, in standard deviations.
  double novelty(std::span<const float> signature) const;
};

}  // namespace kilnsight
