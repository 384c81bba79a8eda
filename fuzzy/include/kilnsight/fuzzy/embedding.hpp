#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

using FloatRows = Eigen::Ref<const FloatMatrix>;

/// The learned space in which prototypes lie: a layer of ReLU units, then a projection to a few dimensions.
struct Embedding {
  /// The counts of units and of dimensions are multiples of this.
  static constexpr int kWidthStep = 16;

  FloatMatrix weights;  ///< Features × units.
  FloatVector bias;
  FloatMatrix projection;  ///< ReLU units × dimensions.

  /// Throws std::invalid_argument.
  static Embedding random(int features, int units, int dimensions, std::uint64_t seed);

  /// An empty embedding leaves samples as they are.
  bool empty() const { return weights.size() == 0; }

  /// Fills the first rows of `units` and `points`, which grow only when they are too small.
  void apply(const FloatRows& samples, FloatMatrix& units, FloatMatrix& points) const;
  FloatMatrix apply(const FloatRows& samples) const;

  /// The same for `sample`, and then for a copy for each group of features, in which that group takes its values from
  /// `other`. It costs little more than the projection.
  void apply_to_mixtures(const FloatVector& sample, const FloatVector& other, std::span<const std::vector<int>> groups,
                         FloatMatrix& units, FloatMatrix& points) const;
};

/// Makes room for `rows` × `columns` values, and keeps any spare rows for the next batch.
inline void make_room(FloatMatrix& scratch, Eigen::Index rows, Eigen::Index columns) {
  if (scratch.rows() < rows || scratch.cols() != columns) scratch.resize(rows, columns);
}

}  // namespace kilnsight::fuzzy
