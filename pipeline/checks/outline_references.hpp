#pragma once

#include <span>

#include "kilnsight/features/outline.hpp"
#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight {

/// Some outlines of whole, sound parts. Cells are scored only within an outline, so they cannot see a straight break.
struct OutlineReferences {
  /// A row for each outline: its support function, which is how far it extends from its centre each way, as a share of
  /// the mean.
  fuzzy::FloatMatrix supports;

  static OutlineReferences fit(std::span<const features::Outline> outlines);

  /// The widest gap to the nearest reference, turned and scaled to fit, as a share of the radius.
  double gap(const features::Outline& outline) const;
};

}  // namespace kilnsight
