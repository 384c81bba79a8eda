#include "kilnsight/fuzzy/validity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace kilnsight::fuzzy {

Validity validity(const Clustering& clustering) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const auto samples = static_cast<double>(clustering.memberships.rows());
  Matrix gaps = squared_distances(clustering.centres, clustering.centres);
  gaps.diagonal().setConstant(kInfinity);
  const double separation = gaps.minCoeff();
  const bool separate = separation > 0 && separation < kInfinity;
  return {.clusters = static_cast<int>(clustering.centres.rows()),
          .partition_coefficient = clustering.memberships.squaredNorm() / samples,
          .xie_beni = separate ? clustering.objective / (samples * separation) : kInfinity};
}

ClusterChoice choose_clusters(const Matrix& samples, const ClusterOptions& options, int most) {
  ClusterOptions trial{.fuzzifier = 1.5,
                       .start = options.start,
                       .restarts = options.restarts,
                       .max_iterations = options.max_iterations,
                       .tolerance = options.tolerance,
                       .seed = options.seed};
  most = std::min(most, static_cast<int>(std::sqrt(samples.rows())));
  ClusterChoice choice;
  std::vector<Validity> separate;
  for (trial.clusters = 2; trial.clusters <= most; ++trial.clusters) {
    const Clustering clustering = cluster(samples, trial);
    choice.curve.push_back(validity(clustering));
    if (clustering.merged.empty()) separate.push_back(choice.curve.back());
  }
  if (separate.empty()) return choice;
  // Each index errs by joining two neighbours when a third cluster lies far off, and seldom by splitting one.
  choice.clusters = std::max(std::ranges::min(separate, {}, &Validity::xie_beni).clusters,
                             std::ranges::max(separate, {}, &Validity::partition_coefficient).clusters);
  // Then Xie-Beni is still low once the neighbours are parted, and leaps when a true cluster is first cut.
  for (std::size_t k = 0; k + 1 < choice.curve.size(); ++k) {
    const double index = choice.curve[k].xie_beni;
    if (index < 0.25 && choice.curve[k + 1].xie_beni > 4 * index)
      choice.clusters = std::max(choice.clusters, choice.curve[k].clusters);
  }
  return choice;
}

double choose_fuzzifier(std::span<const double> candidates, const std::function<double(double)>& held_out_score) {
  if (candidates.empty()) throw std::invalid_argument("there is no fuzzifier to choose from");
  double best = candidates.front();
  double highest = -std::numeric_limits<double>::infinity();
  for (const double m : candidates) {
    const double score = held_out_score(m);
    if (score > highest) {
      highest = score;
      best = m;
    }
  }
  return best;
}

}  // namespace kilnsight::fuzzy
