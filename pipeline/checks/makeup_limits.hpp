#pragma once

#include <optional>
#include <span>

#include "kilnsight/features/colour_histogram.hpp"
#include "kilnsight/pipeline/evidence.hpp"

namespace kilnsight {

/// How much of a good part may be darker, brighter or of another colour than the rest. A cell is judged by its own
/// neighbourhood, so it cannot tell a blot from the print or the hole that belongs elsewhere, nor miss a print.
struct MakeupLimits {
  features::Makeup least{};
  features::Makeup most{};

  /// From good parts; there must be one.
  static MakeupLimits fit(std::span<const features::Makeup> parts);

  /// The departure that is farthest beyond its limits, on a part of `area` pixels.
  std::optional<Mismatch> check(const features::Makeup& makeup, double area) const;
};

}  // namespace kilnsight
