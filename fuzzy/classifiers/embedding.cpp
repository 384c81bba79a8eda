#include "kilnsight/fuzzy/embedding.hpp"

#include <random>
#include <stdexcept>

#include "classifiers/projection.hpp"
#include "numeric/dense.hpp"

namespace kilnsight::fuzzy {

Embedding Embedding::random(int features, int units, int dimensions, std::uint64_t seed) {
  if (features < 1 || units < 1 || dimensions < 1 || units % kWidthStep != 0 || dimensions % kWidthStep != 0) {
    throw std::invalid_argument("an embedding needs a feature, and units and dimensions in multiples of 16");
  }
  std::mt19937_64 engine(seed);
  const auto uniform = [&](int rows, int columns) {
    FloatMatrix values(rows, columns);
    const float limit = 1 / std::sqrt(static_cast<float>(rows));
    for (float& value : values.reshaped()) value = limit * (static_cast<float>(engine() >> 40) * 0x1p-23F - 1);
    return values;
  };
  return {uniform(features, units), FloatVector::Zero(units), uniform(units, dimensions)};
}

void Embedding::apply(const FloatRows& samples, FloatMatrix& units, FloatMatrix& points) const {
  const Eigen::Index rows = samples.rows();
  if (empty()) {
    make_room(points, rows, samples.cols());
    points.topRows(rows) = samples;
    return;
  }
  make_room(units, rows, weights.cols());
  multiply({samples.data(), rows, samples.cols(), samples.outerStride()}, weights.data(), weights.cols(), bias.data(),
           0, units.data());
  project(units, rows, projection, points);
}

void Embedding::apply_to_mixtures(const FloatVector& sample, const FloatVector& other,
                                  std::span<const std::vector<int>> groups, FloatMatrix& units,
                                  FloatMatrix& points) const {
  const Eigen::Index rows = 1 + std::ssize(groups);
  if (empty()) {
    make_room(points, rows, sample.size());
    points.topRows(rows).rowwise() = sample;
    for (Eigen::Index row = 1; row < rows; ++row) {
      for (const int feature : groups[row - 1]) points(row, feature) = other(feature);
    }
    return;
  }
  FloatVector base(weights.cols());
  multiply({sample.data(), 1, sample.size()}, weights.data(), weights.cols(), bias.data(), kNoFloor, base.data());
  const FloatVector change = other - sample;
  make_room(units, rows, weights.cols());
  units.row(0) = base.cwiseMax(0);
  multiply_groups(change.data(), groups, weights.data(), weights.cols(), base.data(), units.data() + units.cols());
  project(units, rows, projection, points);
}

FloatMatrix Embedding::apply(const FloatRows& samples) const {
  FloatMatrix units;
  FloatMatrix points;
  apply(samples, units, points);
  return points;
}

}  // namespace kilnsight::fuzzy
