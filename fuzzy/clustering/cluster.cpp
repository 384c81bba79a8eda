#include "kilnsight/fuzzy/cluster.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "clustering/alternation.hpp"
#include "kilnsight/fuzzy/kernels.hpp"
#include "kilnsight/fuzzy/quantile.hpp"
#include "numeric/validation.hpp"

namespace kilnsight::fuzzy {
namespace {

void check_cluster_options(const Matrix& samples, const ClusterOptions& options) {
  check_samples(samples);
  check_fuzzifier(options.fuzzifier);
  if (options.clusters < 1 || options.clusters > samples.rows()) {
    throw std::invalid_argument(fmt::format("{} clusters were asked of {} samples; ask for 1 to {}", options.clusters,
                                            samples.rows(), samples.rows()));
  }
  if (options.restarts < 1 || options.max_iterations < 1) {
    throw std::invalid_argument("restarts and iterations must be at least 1");
  }
  const Matrix& centres = options.first_centres;
  if (centres.size() > 0 &&
      (centres.rows() != options.clusters || centres.cols() != samples.cols() || !centres.allFinite())) {
    throw std::invalid_argument("the first centres need a row for each cluster and a number for each feature");
  }
  const Matrix& degrees = options.first_memberships;
  if (degrees.size() > 0 && (degrees.rows() != samples.rows() || degrees.cols() != options.clusters ||
                             !(degrees.array() >= 0 && degrees.array() <= 1).all())) {
    throw std::invalid_argument("the first memberships need a degree from 0 to 1 for each sample and cluster");
  }
}

/// Closer than a tenth of either cluster's radius.
std::vector<std::pair<int, int>> merged_centres(const Matrix& centres, const Vector& spreads) {
  const Matrix gaps = squared_distances(centres, centres);
  std::vector<std::pair<int, int>> merged;
  for (int later = 1; later < centres.rows(); ++later) {
    const double rounding = 1e-26 * centres.row(later).squaredNorm();
    for (int earlier = 0; earlier < later; ++earlier) {
      if (gaps(earlier, later) <= 0.01 * std::min(spreads[earlier], spreads[later]) + rounding) {
        merged.emplace_back(earlier, later);
        break;
      }
    }
  }
  return merged;
}

Clustering assessed(Clustering result, const Matrix& samples, double m) {
  const Scatter sums = scatter(samples, result.centres, result.memberships, m);
  result.objective = sums.distance.sum();
  result.merged = merged_centres(result.centres, sums.spreads());
  return result;
}

Alternation loop_with(MembershipRule rule, const ClusterOptions& options) {
  return {std::move(rule), options.fuzzifier, options.max_iterations, options.tolerance};
}

Clustering best_fcm(const Matrix& samples, const ClusterOptions& options) {
  const double m = options.fuzzifier;
  const Alternation loop = loop_with(fcm_rule(m), options);
  if (options.first_memberships.size() > 0) {
    return assessed(loop.from_memberships(samples, options.first_memberships), samples, m);
  }
  if (options.first_centres.size() > 0) return assessed(loop.from_centres(samples, options.first_centres), samples, m);

  std::mt19937_64 random(options.seed);
  Clustering best;
  for (int restart = 0; restart < options.restarts; ++restart) {
    const Matrix centres = first_centres(samples, options.clusters, options.start, random);
    Clustering result = assessed(loop.from_centres(samples, centres), samples, m);
    // By a margin, so that rounding does not choose between two numberings of one solution.
    if (restart == 0 || result.objective < best.objective * (1 - 1e-9)) best = std::move(result);
  }
  return best;
}

Clustering relaxed(const Matrix& samples, const Clustering& fcm, const ClusterOptions& options) {
  const Eigen::VectorXd nearest = squared_distances(samples, fcm.centres).rowwise().minCoeff();
  const double floor = std::max({quantile(nearest, 0.5), 1e-6 * nearest.mean(), kLeastDegree<double>});
  Clustering result = loop_with(afc_rule(options.fuzzifier, floor), options).from_centres(samples, fcm.centres);
  result.memberships *= static_cast<double>(samples.rows()) / result.memberships.sum();
  result.distance_floor = floor;
  return assessed(std::move(result), samples, options.fuzzifier);
}

Clustering possibilistic(const Matrix& samples, const Clustering& fcm, const ClusterOptions& options) {
  const Vector spreads = cluster_spreads(samples, fcm.centres, fcm.memberships, options.fuzzifier);
  Clustering result = loop_with(pcm_rule(options.fuzzifier, spreads), options).from_centres(samples, fcm.centres);
  result.spreads = spreads;
  return assessed(std::move(result), samples, options.fuzzifier);
}

}  // namespace

Clustering cluster(const Matrix& samples, const ClusterOptions& options) {
  check_cluster_options(samples, options);
  Clustering fcm = best_fcm(samples, options);
  if (options.method == Method::afc) return relaxed(samples, fcm, options);
  if (options.method == Method::pcm) return possibilistic(samples, fcm, options);
  return fcm;
}

Matrix squared_distances(const Matrix& samples, const Matrix& centres) {
  check_features(samples, centres.cols());
  Matrix distances(samples.rows(), centres.rows());
  squared_distances(samples.data(), samples.rows(), PackedCentres<double>(centres), distances.data());
  return distances;
}

Matrix memberships(const Matrix& samples, const Matrix& centres, double fuzzifier) {
  check_fuzzifier(fuzzifier);
  Matrix degrees = squared_distances(samples, centres);
  fcm_rule(fuzzifier)(degrees);
  return degrees;
}

Vector cluster_spreads(const Matrix& samples, const Matrix& centres, const Matrix& memberships, double fuzzifier) {
  // Above the rounding of the centre, so that identical samples are typical of their cluster.
  const Vector rounding = 1e-24 * centres.rowwise().squaredNorm().transpose().array() + 1e-100;
  return scatter(samples, centres, memberships, fuzzifier).spreads().cwiseMax(rounding);
}

Matrix typicalities(const Matrix& samples, const Matrix& centres, const Vector& spreads, double fuzzifier) {
  check_fuzzifier(fuzzifier);
  Matrix degrees = squared_distances(samples, centres);
  pcm_rule(fuzzifier, spreads)(degrees);
  return degrees;
}

std::vector<int> hard_labels(const Matrix& memberships) {
  std::vector<int> labels(memberships.rows());
  for (Eigen::Index row = 0; row < memberships.rows(); ++row) memberships.row(row).maxCoeff(&labels[row]);
  return labels;
}

}  // namespace kilnsight::fuzzy
