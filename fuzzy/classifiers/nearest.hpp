#pragma once

#include <vector>

#include "kilnsight/fuzzy/kernels.hpp"
#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

/// A squared distance and the sample's row, so that ties go to the earlier row.
using Neighbour = std::pair<double, Eigen::Index>;

/// An exact search for the nearest samples. It is a k-d tree whose leaves are large enough for the vector kernels, so
/// that with many features, where no tree can skip much, it costs little more than comparing with every sample.
class NearestSamples {
 public:
  /// A few `queries` do not repay the sorting, and get a single leaf.
  NearestSamples(const Matrix& samples, Eigen::Index queries);

  /// The nearest `k`, nearest first. `scratch` is for this function alone.
  void find(const Eigen::Ref<const Vector>& query, std::size_t k, std::vector<Neighbour>& nearest,
            std::vector<double>& scratch) const;

 private:
  struct Node {
    /// The box around its samples.
    Vector least;
    Vector most;
    /// Zero in a leaf, which has the samples instead.
    std::size_t lower = 0;
    std::size_t upper = 0;
    std::vector<Eigen::Index> rows;
    PackedCentres<double> samples;
  };

  std::size_t add_node(const Matrix& samples, std::vector<Eigen::Index> rows, std::size_t most_in_leaf);

  std::vector<Node> nodes_;
};

}  // namespace kilnsight::fuzzy
