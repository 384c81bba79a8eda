#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kilnsight/fuzzy/choices.hpp"
#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

struct ClusterOptions {
  int clusters = 2;
  /// AFC and PCM go on from the best FCM run.
  Method method = Method::fcm;
  /// m, above 1; the nearer to 1, the crisper the memberships.
  double fuzzifier = 2;
  Start start = Start::kmeans;
  /// Starts to try; the lowest objective wins.
  int restarts = 1;
  int max_iterations = 300;
  /// The loop stops when no membership moves by this much.
  double tolerance = 1e-6;
  std::uint64_t seed = 1;
  /// Either one, if not empty, is the only start: clusters × dimensions, or samples × clusters.
  Matrix first_centres;
  Matrix first_memberships;
};

struct Clustering {
  Matrix centres;
  /// Samples × clusters, at these centres. FCM's rows sum to one, AFC's whole matrix to the number of samples.
  Matrix memberships;
  /// J = ΣΣ u^m d².
  double objective = 0;
  int iterations = 0;
  bool converged = false;
  /// Pairs (earlier, later) of centres that have run together, with each later centre named once.
  std::vector<std::pair<int, int>> merged;
  /// PCM's η for each cluster.
  Vector spreads;
  /// AFC's least squared distance: the median from a sample to its nearest FCM centre.
  double distance_floor = 0;
};

/// The same result at any thread count. Throws std::invalid_argument, in words fit for a user, for bad options, more
/// clusters than samples, or values that are not finite.
Clustering cluster(const Matrix& samples, const ClusterOptions& options);

/// Samples × centres squared distances, and FCM memberships.
Matrix squared_distances(const Matrix& samples, const Matrix& centres);
Matrix memberships(const Matrix& samples, const Matrix& centres, double fuzzifier);

/// η_j = Σ u^m d² / Σ u^m.
Vector cluster_spreads(const Matrix& samples, const Matrix& centres, const Matrix& memberships, double fuzzifier);
/// PCM's t = 1 / (1 + (d²/η)^(1/(m−1))), samples × centres.
Matrix typicalities(const Matrix& samples, const Matrix& centres, const Vector& spreads, double fuzzifier);

/// The column of each row's highest membership.
std::vector<int> hard_labels(const Matrix& memberships);

}  // namespace kilnsight::fuzzy
