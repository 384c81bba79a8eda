#pragma once

#include <vector>

#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// The scores of images whose parts the classifier never saw.
struct HeldOutScores {
  std::vector<double> good;
  /// A fair sample of the real defects, and the number of its parts.
  std::vector<double> defective;
  int defective_parts = 0;
  /// Real defects that are known only because a model stopped them.
  std::vector<double> caught;
  /// Good parts with a synthetic defect, and the number of those parts.
  std::vector<double> synthetic;
  int synthetic_parts = 0;
  /// Whether those defects are the faintest that a person would see, and not plain ones.
  bool faintest = false;
  /// Whether a backbone gave a second opinion.
  bool backbone = false;
};

/// With fewer parts than this in a fair sample of defects, escapes are hardly known.
inline constexpr int kEnoughDefectiveParts = 20;

/// The logistic curve from a score to the membership in good.
class Calibration {
 public:
  /// There must be a good score, and a defective or a synthetic one. Where the scores are those that a plant's rules
  /// leave, only the defects among them can make it stricter than it was `before_rules`.
  Calibration(const HeldOutScores& scores, const RoutingOptions& routing, const Calibration* before_rules = nullptr);

  double good_membership(double score) const;
  double score_at(double good_membership) const;
  /// Whether too few defective parts were seen to rely on them alone.
  bool provisional() const { return provisional_; }

 private:
  /// The score at the first anchor.
  double pass_;
  double middle_;
  double slope_;
  bool provisional_;
};

/// The score below which an estimated `rate` of further scores like these will fall.
double lower_tail(std::vector<double> scores, double rate);

}  // namespace kilnsight
