#pragma once

#include <memory>
#include <span>

#include "detect/classifier.hpp"
#include "kilnsight/features/descriptor.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// Each level measures detail from 1 to 8 of its pixels, so the levels still overlap.
inline constexpr int kPyramidStep = 3;

/// How much likelier a defect is on a surface that looks so as a whole. Where a process drifts, faint defects come with
/// a rougher or more mottled surface, which no one cell shows.
struct SurfacePrior {
  fuzzy::Vector weights;
  double offset = 0;
  /// The most that it adds to a part's log-odds, or takes away.
  double limit = 0;

  /// `extremes` are relative to the frame's median, so its light does not count.
  double log_odds(std::span<const float> extremes) const;
};

/// One way of looking for defects: a descriptor, and the classifier that was trained on its features.
struct Detector {
  std::shared_ptr<const features::Descriptor> descriptor;
  Classifier classifier;
  /// Its scores are multiplied by the first, and the second is added where they meet the other detectors'.
  double gain = 1;
  double offset = 0;
  /// Of the soft maximum that pools a region's cells, in log-odds. Over one, a long, faint crack gains on a speck.
  double softness = 1.5;
  /// How far a region's score moves from the mean of the members' log-odds to the mean of their odds, from 0 to 1.
  double dissent_weight = 0.5;
  /// If not zero, this is the last detector and a second opinion: where its score and the others' lie within about this
  /// of each other, the part gets their mean, and not the higher one.
  double blend = 0;
  /// Only the first detector may have one, and only if it was trained with enough real defects.
  std::optional<SurfacePrior> prior;
};

/// The features of these cells, one in each row.
fuzzy::FloatMatrix describe_cells(const features::Descriptor& descriptor, const features::FeatureMap& map,
                                  std::span<const cv::Point> cells);

/// The 99th percentile of each of a map's cheap features, in which veins and specks show, and then the 1st of each.
std::vector<float> feature_extremes(const features::FeatureMap& map);

/// Enough levels that, at the last, a stain a third as wide as the part is a spot.
int pyramid_levels_for(double part_width);

/// The descriptors that a recipe asks for, one for each detector. The first gives the signature of the surface.
std::vector<std::shared_ptr<const features::Descriptor>> make_descriptors(const Recipe& recipe, bool colour,
                                                                          int pyramid_levels);

}  // namespace kilnsight
