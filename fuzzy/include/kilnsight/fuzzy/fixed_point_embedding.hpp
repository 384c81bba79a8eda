#pragma once

#include <cstdint>
#include <vector>

#include "kilnsight/fuzzy/embedding.hpp"

namespace kilnsight::fuzzy {

/// An embedding for samples that are stored as 16-bit integers, which it takes as they are, two at a time. Its first
/// weights are rounded to about four digits.
class FixedPointEmbedding {
 public:
  /// No stored value is larger than this in size.
  static constexpr int kLargestValue = 1 << 14;

  /// A sample's feature is `gain * (stored value - offset)`. Rounding matters least for values near their offsets.
  FixedPointEmbedding(const Embedding& embedding, const FloatVector& offset, const FloatVector& gain);

  /// The most by which a unit's weights have moved, as a share of their size. It grows where gains differ widely.
  float rounding_error() const { return rounding_error_; }

  /// As Embedding::apply, for `rows` samples that start `step` apart. Each has room for an even number of values.
  void apply(const std::int16_t* samples, Eigen::Index rows, Eigen::Index step, FloatMatrix& units,
             FloatMatrix& points) const;

 private:
  /// For each pair of features, and in that for each unit, the weights of both.
  std::vector<std::int16_t> weights_;
  FloatVector scale_;
  FloatVector bias_;
  FloatMatrix projection_;
  float rounding_error_;
};

}  // namespace kilnsight::fuzzy
