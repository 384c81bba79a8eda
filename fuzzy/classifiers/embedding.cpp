#include "kilnsight/fuzzy/embedding.hpp"

#include <limits>
#include <random>
#include <stdexcept>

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
  make_room(points, rows, empty() ? samples.cols() : projection.cols());
  if (empty()) {
    points.topRows(rows) = samples;
    return;
  }
  make_room(units, rows, weights.cols());
  multiply({samples.data(), rows, samples.cols(), samples.outerStride()}, weights.data(), weights.cols(), bias.data(),
           0, units.data());
  multiply({units.data(), rows, units.cols(), units.cols()}, projection.data(), projection.cols(), nullptr,
           std::numeric_limits<float>::lowest(), points.data());
}

FloatMatrix Embedding::apply(const FloatRows& samples) const {
  FloatMatrix units;
  FloatMatrix points;
  apply(samples, units, points);
  return points;
}

}  // namespace kilnsight::fuzzy
