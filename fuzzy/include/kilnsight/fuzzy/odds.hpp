#pragma once

#include <vector>

#include "kilnsight/fuzzy/embedding.hpp"
#include "kilnsight/fuzzy/prototypes.hpp"

namespace kilnsight::fuzzy {

/// The odds against class 0 of one batch of points after another, by their memberships in prototypes. A point's result
/// does not depend on the rest of its batch. Keeps its memory, so use one for each thread.
class PrototypeOdds {
 public:
  /// The prototypes of class 0 come first. One more, of no class, lies at `noise_distance` (squared) from every point.
  PrototypeOdds(const Prototypes& prototypes, float noise_distance);

  void weigh(const FloatRows& points);

  float log_odds(Eigen::Index point) const { return log_odds_[point]; }
  /// In each prototype, and last in the noise prototype.
  auto memberships(Eigen::Index point) const {
    return FloatVector::Map(&degrees_[point], centres_.rows() + 1, Eigen::InnerStride(std::ssize(totals_))) /
           totals_[point];
  }
  Eigen::Index prototypes_of_class_0() const { return of_class_0_; }

 private:
  /// With columns of zeros, up to a whole vector.
  FloatMatrix centres_;
  Eigen::Index of_class_0_;
  double fuzzifier_;
  float noise_distance_;
  /// A row for each prototype and a column for each point, scaled so that a point's greatest is one.
  std::vector<float> degrees_;
  std::vector<float> totals_;
  std::vector<float> log_odds_;
};

}  // namespace kilnsight::fuzzy
