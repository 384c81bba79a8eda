#pragma once

#include <span>
#include <vector>

#include "kilnsight/fuzzy/choices.hpp"
#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

/// From 0 for a crisp set to 1 where every degree is a half: the mean of 2 min(μ, 1 − μ), of the binary entropy of μ,
/// or of a π-shaped bell over μ.
double fuzziness(const Vector& set, Fuzziness measure);

struct FeatureScore {
  int feature = 0;
  /// 0 where the classes coincide on this feature, 1 where each has a value of its own.
  double score = 0;
};

/// The best feature first. For each pair of classes, a ramp as wide as the pair's spread is centred on each class's
/// mean and on the pooled mean; the score is 1 − pooled fuzziness / fuzziness within the classes, averaged over the
/// pairs. Classes weigh alike whatever their size. Throws std::invalid_argument unless two classes have samples.
std::vector<FeatureScore> rank_features(const Matrix& samples, std::span<const int> labels, int classes,
                                        Fuzziness measure = Fuzziness::index);

}  // namespace kilnsight::fuzzy
