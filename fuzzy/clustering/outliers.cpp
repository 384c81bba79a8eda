#include "kilnsight/fuzzy/outliers.hpp"

#include <algorithm>

namespace kilnsight::fuzzy {

Matrix normalised_memberships(const Clustering& clustering, Method method) {
  if (method != Method::afc) return clustering.memberships;
  return clustering.memberships / clustering.memberships.maxCoeff();
}

Vector belonging(const Matrix& samples, const Clustering& clustering, const ClusterOptions& options) {
  Vector highest = normalised_memberships(clustering, options.method).rowwise().maxCoeff();
  if (options.method != Method::fcm) return highest;
  const Vector spreads = cluster_spreads(samples, clustering.centres, clustering.memberships, options.fuzzifier);
  const Vector typicality = typicalities(samples, clustering.centres, spreads, 2).rowwise().maxCoeff();
  return highest.cwiseMin(typicality);
}

std::vector<int> outliers(const Vector& belonging, double below) {
  std::vector<int> rows;
  for (int row = 0; row < belonging.size(); ++row) {
    if (belonging[row] < below) rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [&](int row) { return belonging[row]; });
  return rows;
}

}  // namespace kilnsight::fuzzy
