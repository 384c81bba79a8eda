#include "kilnsight/fuzzy/fixed_point_embedding.hpp"

#include <cmath>
#include <limits>

#include "classifiers/projection.hpp"
#include "numeric/dense.hpp"

namespace kilnsight::fuzzy {

FixedPointEmbedding::FixedPointEmbedding(const Embedding& embedding, const FloatVector& offset, const FloatVector& gain)
    : weights_((gain.size() + 1) / 2 * 2 * embedding.weights.cols()), projection_(embedding.projection) {
  // Each weight must fit in 16 bits, and any sum of products in 32, even if rounding raises them all.
  constexpr float kLargestWeight = std::numeric_limits<std::int16_t>::max();
  constexpr int kLargestSum = std::numeric_limits<std::int32_t>::max() / kLargestValue;
  const auto largest_sum = static_cast<float>(kLargestSum - gain.size());
  const FloatMatrix exact = gain.asDiagonal() * embedding.weights;
  const auto sizes = exact.array().abs().max(1e-30F).colwise();
  scale_ = (sizes.maxCoeff() / kLargestWeight).max(sizes.sum() / largest_sum);

  const FloatMatrix rounded = (exact.array().rowwise() / scale_.array()).rint();
  bias_ = embedding.bias - (offset * rounded).cwiseProduct(scale_);
  const FloatMatrix moved = gain.cwiseInverse().asDiagonal() * (rounded * scale_.asDiagonal() - exact);
  rounding_error_ = (moved.colwise().norm().array() / (embedding.weights.colwise().norm().array() + 1e-30F)).maxCoeff();
  for (Eigen::Index feature = 0; feature < rounded.rows(); ++feature) {
    for (Eigen::Index unit = 0; unit < rounded.cols(); ++unit) {
      const float weight = rounded(feature, unit);
      // Where it is no number, the bias is none either, and so is every result.
      if (!std::isnan(weight))
        weights_[2 * (feature / 2 * rounded.cols() + unit) + feature % 2] = static_cast<std::int16_t>(weight);
    }
  }
}

void FixedPointEmbedding::apply(const std::int16_t* samples, Eigen::Index rows, Eigen::Index step, FloatMatrix& units,
                                FloatMatrix& points) const {
  make_room(units, rows, scale_.size());
  multiply_pairs({samples, rows, std::ssize(weights_) / scale_.size(), step}, weights_.data(), scale_.size(),
                 scale_.data(), bias_.data(), units.data());
  project(units, rows, projection_, points);
}

}  // namespace kilnsight::fuzzy
