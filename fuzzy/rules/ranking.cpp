#include "kilnsight/fuzzy/ranking.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "numeric/validation.hpp"

namespace kilnsight::fuzzy {
namespace {

double degree_fuzziness(double degree, Fuzziness measure) {
  const double doubt = 2 * std::min(degree, 1 - degree);
  if (measure == Fuzziness::index || doubt == 0) return doubt;
  if (measure == Fuzziness::entropy) return -degree * std::log2(degree) - (1 - degree) * std::log2(1 - degree);
  return doubt < 0.5 ? 2 * doubt * doubt : 1 - 2 * (1 - doubt) * (1 - doubt);
}

/// One feature in one class.
struct ClassValues {
  Vector values;
  double mean = values.mean();
  double variance = (values.array() - mean).square().mean();
};

double pair_separation(const ClassValues& a, const ClassValues& b, Fuzziness measure) {
  const double middle = (a.mean + b.mean) / 2;
  const double spread = std::sqrt((a.variance + b.variance) / 2 + (a.mean - middle) * (a.mean - middle));
  // A constant, but for the rounding of its means.
  if (spread <= 1e-12 * std::abs(middle)) return 0;
  const auto around = [&](double centre, const ClassValues& group) {
    return fuzziness((0.5 + (group.values.array() - centre) / (2 * spread)).max(0).min(1), measure);
  };
  const double within = around(a.mean, a) + around(b.mean, b);
  const double pooled = around(middle, a) + around(middle, b);
  return pooled < within ? 1 - pooled / within : 0;
}

double mean_separation(const std::vector<ClassValues>& groups, Fuzziness measure) {
  double sum = 0;
  int pairs = 0;
  for (std::size_t later = 1; later < groups.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier, ++pairs) {
      sum += pair_separation(groups[earlier], groups[later], measure);
    }
  }
  return sum / pairs;
}

}  // namespace

double fuzziness(const Vector& set, Fuzziness measure) {
  double sum = 0;
  for (const double degree : set) sum += degree_fuzziness(degree, measure);
  return sum / static_cast<double>(set.size());
}

std::vector<FeatureScore> rank_features(const Matrix& samples, std::span<const int> labels, int classes,
                                        Fuzziness measure) {
  check_samples(samples);
  check_labels(labels, samples.rows(), classes);
  std::vector<std::vector<Eigen::Index>> rows_of_class(classes);
  for (Eigen::Index row = 0; row < samples.rows(); ++row) rows_of_class[labels[row]].push_back(row);
  std::erase_if(rows_of_class, [](const auto& rows) { return rows.empty(); });
  if (rows_of_class.size() < 2) throw std::invalid_argument("ranking features takes at least two classes");

  std::vector<FeatureScore> ranking(samples.cols());
  tbb::parallel_for(0, static_cast<int>(samples.cols()), [&](int feature) {
    std::vector<ClassValues> groups;
    groups.reserve(rows_of_class.size());
    for (const auto& rows : rows_of_class) groups.push_back({.values = samples(rows, feature)});
    ranking[feature] = {feature, mean_separation(groups, measure)};
  });
  std::ranges::stable_sort(ranking, std::ranges::greater(), &FeatureScore::score);
  return ranking;
}

}  // namespace kilnsight::fuzzy
