#include <algorithm>
#include <numeric>

#include "clustering/alternation.hpp"

namespace kilnsight::fuzzy {
namespace {

/// A start needs only the rough layout of the data.
Matrix thinned_samples(const Matrix& samples, Eigen::Index most, std::mt19937_64& random) {
  if (samples.rows() <= most) return samples;
  std::vector<Eigen::Index> rows(samples.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Eigen::Index> kept;
  std::sample(rows.begin(), rows.end(), std::back_inserter(kept), most, random);
  return samples(kept, Eigen::all);
}

/// For k-means, greedy k-means++: the best of a few samples, drawn with odds of their squared distance from the
/// centres so far. Otherwise any sample that is no centre yet.
Matrix drawn_centres(const Matrix& samples, int clusters, Start start, std::mt19937_64& random) {
  const int trials = start == Start::kmeans ? 4 : 1;
  Matrix centres(clusters, samples.cols());
  centres.row(0) = samples.row(static_cast<Eigen::Index>(random() % samples.rows()));
  Eigen::VectorXd gaps = squared_distances(samples, centres.topRows(1));
  for (int centre = 1; centre < clusters; ++centre) {
    Eigen::VectorXd odds = start == Start::kmeans ? gaps : gaps.cwiseSign();
    if (odds.sum() == 0) odds.setOnes();
    std::discrete_distribution<Eigen::Index> draw(odds.begin(), odds.end());
    Matrix candidates(trials, samples.cols());
    for (auto candidate : candidates.rowwise()) candidate = samples.row(draw(random));

    const Matrix gaps_after = squared_distances(samples, candidates).cwiseMin(gaps.replicate(1, trials));
    Eigen::Index best = 0;
    Vector(gaps_after.colwise().sum()).minCoeff(&best);
    centres.row(centre) = candidates.row(best);
    gaps = gaps_after.col(best);
  }
  return centres;
}

}  // namespace

Matrix first_centres(const Matrix& samples, int clusters, Start start, std::mt19937_64& random) {
  const Matrix some = thinned_samples(samples, std::max<Eigen::Index>(4096, Eigen::Index{64} * clusters), random);
  Matrix centres = drawn_centres(some, clusters, start, random);
  if (start == Start::random) return centres;
  const Alternation kmeans{.rule = crisp_rule(), .exponent = 1, .max_iterations = 15, .tolerance = 0.5};
  return kmeans.from_centres(some, centres).centres;
}

}  // namespace kilnsight::fuzzy
