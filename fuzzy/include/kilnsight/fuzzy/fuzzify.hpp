#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

inline constexpr std::array<std::string_view, 3> kLevelNames = {"low", "medium", "high"};

/// Turns each feature into three, its memberships in low, medium and high, which sum to one.
struct FuzzifiedFeatures {
  /// Where each set reaches one, for each feature; low < medium < high.
  Vector low;
  Vector medium;
  Vector high;

  /// Puts them at the 5th, 50th and 95th percentiles. Throws std::invalid_argument.
  static FuzzifiedFeatures fit(const Matrix& training);

  /// Feature f becomes columns 3f, 3f + 1 and 3f + 2.
  Matrix apply(const Matrix& samples) const;
  /// The same for a contiguous batch, with no allocation.
  void apply(const float* samples, std::size_t rows, float* degrees) const;
};

}  // namespace kilnsight::fuzzy
