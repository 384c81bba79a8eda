#include "kilnsight/fuzzy/embedding.hpp"

#include <limits>
#include <random>
#include <stdexcept>

#include "numeric/dense.hpp"

namespace kilnsight::fuzzy {

Embedding Embedding::random(int features, int ramps, int dimensions, std::uint64_t seed) {
  if (features < 1 || ramps < 1 || dimensions < 1 || ramps % kWidthStep != 0 || dimensions % kWidthStep != 0) {
    throw std::invalid_argument("an embedding needs a feature, and ramps and dimensions in multiples of 16");
  }
  std::mt19937_64 engine(seed);
  const auto uniform = [&](int rows, int columns) {
    FloatMatrix values(rows, columns);
    const float limit = 1 / std::sqrt(static_cast<float>(rows));
    for (float& value : values.reshaped()) value = limit * (static_cast<float>(engine() >> 40) * 0x1p-23F - 1);
    return values;
  };
  return {uniform(features, ramps), FloatVector::Zero(ramps), uniform(ramps, dimensions)};
}

void Embedding::apply(const FloatRows& samples, FloatMatrix& ramps, FloatMatrix& points) const {
  const Eigen::Index rows = samples.rows();
  make_room(points, rows, empty() ? samples.cols() : projection.cols());
  if (empty()) {
    points.topRows(rows) = samples;
    return;
  }
  make_room(ramps, rows, weights.cols());
  multiply({samples.data(), rows, samples.cols(), samples.outerStride()}, weights.data(), weights.cols(), bias.data(),
           0, ramps.data());
  multiply({ramps.data(), rows, ramps.cols(), ramps.cols()}, projection.data(), projection.cols(), nullptr,
           std::numeric_limits<float>::lowest(), points.data());
}

FloatMatrix Embedding::apply(const FloatRows& samples) const {
  FloatMatrix ramps;
  FloatMatrix points;
  apply(samples, ramps, points);
  return points;
}

}  // namespace kilnsight::fuzzy
