#pragma once

#include <optional>
#include <span>
#include <string>

#include "kilnsight/features/capture.hpp"

namespace kilnsight {

/// Another piece of this size, as a share of the part's, is a part too.
inline constexpr double kSecondPart = 0.25;

/// What the outline of a whole part must be like. Cells are scored only within it, so they cannot see a straight break
/// across the part, or a piece that lies beside it.
struct ShapeLimits {
  /// Width over length, and the share of its tightest rectangle that it fills.
  double least_aspect = 0;
  double most_aspect = 1;
  double least_fill = 0;
  double most_fill = 1;
  double most_other_piece = kSecondPart;

  /// From the outlines of sound parts; there must be one.
  static ShapeLimits fit(std::span<const features::Outline> outlines);

  /// What is wrong, in words.
  std::optional<std::string> check(const features::Outline& outline) const;
};

}  // namespace kilnsight
