#pragma once

#include <span>
#include <string>
#include <vector>

#include "checks/observation.hpp"
#include "kilnsight/fuzzy/discriminant.hpp"

namespace kilnsight {

/// A good part, and the name of its shade if it has one.
struct ShadeSample {
  const Observation* seen = nullptr;
  std::string name;
};

/// The product's standard colour, or that of each of its shades.
struct ShadeReferences {
  /// Empty unless shades were taught or found.
  std::vector<std::string> names;
  /// A row of L*, a* and b* for each shade or, without any, one for the product; as on the average face.
  fuzzy::Matrix standards;
  /// Tells two or more shades apart, by colour and texture.
  std::optional<fuzzy::Discriminant> classifier;

  static ShadeReferences fit(std::span<const ShadeSample> samples);

  /// A tile of an unknown face has no standard, and so only a colour.
  Shade shade_of(const Observation& seen) const;
};

}  // namespace kilnsight
