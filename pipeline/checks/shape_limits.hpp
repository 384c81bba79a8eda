#pragma once

#include <optional>
#include <span>
#include <string>

#include "kilnsight/features/capture.hpp"
#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight {

/// Another piece of this size, as a share of the part's, is a part too.
inline constexpr double kSecondPart = 0.25;

/// Lighting alone can move an outline of less contrast into the part.
inline constexpr double kLeastClearContrast = 0.15;

/// Only then does the outline show the part's shape.
inline bool seen_whole(const features::Outline& outline) { return outline.on_background && !outline.cut; }

/// Whether the outline leaves out a second part or a border of this one, or cannot be trusted not to.
inline bool leaves_much_out(const features::Outline& outline) {
  return outline.on_background &&
         (outline.other_piece > kSecondPart || outline.surround > 0.75 || outline.contrast < kLeastClearContrast);
}

/// What the outline of a whole part must be like. Cells are scored only within it, so they cannot see a straight break
/// across the part, a lump on its edge, or a piece that lies beside it.
struct ShapeLimits {
  /// A row for each of some trained outlines: how far it reaches from its centre each way, as a share of the mean.
  fuzzy::FloatMatrix references;
  /// From the nearest reference, turned to fit, in the same unit.
  double most_departure = 0;
  double most_other_piece = kSecondPart;
  double most_surround = 1;

  /// From the outlines of sound parts; there must be two.
  static ShapeLimits fit(std::span<const features::Outline> outlines);

  /// What is wrong, in words.
  std::optional<std::string> check(const features::Outline& outline) const;
};

}  // namespace kilnsight
