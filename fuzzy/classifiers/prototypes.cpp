#include "kilnsight/fuzzy/prototypes.hpp"

#include "kilnsight/fuzzy/validity.hpp"
#include "numeric/validation.hpp"

namespace kilnsight::fuzzy {

Prototypes Prototypes::fit(const Matrix& samples, std::span<const int> labels,
                           std::span<const std::optional<int>> counts, const ClusterOptions& options) {
  check_samples(samples);
  check_labels(labels, samples.rows(), std::ssize(counts));
  std::vector<std::vector<Eigen::Index>> rows_of_class(counts.size());
  for (Eigen::Index row = 0; row < samples.rows(); ++row) rows_of_class[labels[row]].push_back(row);

  Prototypes result{.classes = static_cast<int>(counts.size()), .fuzzifier = options.fuzzifier};
  for (int label = 0; label < result.classes; ++label) {
    if (rows_of_class[label].empty()) continue;
    const Matrix own = samples(rows_of_class[label], Eigen::all);
    const std::optional<int>& count = counts[label];
    ClusterOptions for_class = options;
    for_class.clusters =
        count ? std::min(*count, static_cast<int>(own.rows())) : choose_clusters(own, options).clusters;
    const Clustering clustering = cluster(own, for_class);

    result.centres.conservativeResize(result.centres.rows() + for_class.clusters, samples.cols());
    result.centres.bottomRows(for_class.clusters) = clustering.centres;
    result.labels.resize(result.centres.rows(), label);
    result.merged += static_cast<int>(clustering.merged.size());
  }
  return result;
}

Matrix Prototypes::class_memberships(const Matrix& samples) const {
  const Matrix degrees = memberships(samples, centres, fuzzifier);
  Matrix sums = Matrix::Zero(samples.rows(), classes);
  for (Eigen::Index row = 0; row < degrees.rows(); ++row) {
    for (Eigen::Index centre = 0; centre < degrees.cols(); ++centre) sums(row, labels[centre]) += degrees(row, centre);
  }
  return sums;
}

std::vector<int> Prototypes::nearest(const Matrix& samples) const {
  return hard_labels(-squared_distances(samples, centres));
}

}  // namespace kilnsight::fuzzy
