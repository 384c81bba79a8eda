#pragma once

#include <memory>
#include <span>

#include "detect/classifier.hpp"
#include "kilnsight/features/descriptor.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// One way of looking for defects: a descriptor, and the classifier that was trained on its features.
struct Detector {
  std::shared_ptr<const features::Descriptor> descriptor;
  Classifier classifier;
};

/// The features of these cells, one in each row.
fuzzy::FloatMatrix describe_cells(const features::Descriptor& descriptor, const features::FeatureMap& map,
                                  std::span<const cv::Point> cells);

/// The descriptors that a recipe asks for, one for each detector. The first gives the signature of the surface.
std::vector<std::shared_ptr<const features::Descriptor>> make_descriptors(const Recipe& recipe, bool colour);

}  // namespace kilnsight
