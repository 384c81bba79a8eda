#pragma once

#include "detect/detector.hpp"
#include "kilnsight/pipeline/evidence.hpp"

namespace kilnsight {

/// Says of the first few findings which prototypes they are nearest, and which features set them apart.
/// `first_prototype` is the model's index of this detector's first.
void explain_findings(const Detector& detector, const features::FeatureMap& map, int first_prototype,
                      std::span<Finding> findings);

}  // namespace kilnsight
