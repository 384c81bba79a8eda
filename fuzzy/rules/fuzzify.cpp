#include "kilnsight/fuzzy/fuzzify.hpp"

#include "kilnsight/fuzzy/quantile.hpp"
#include "numeric/validation.hpp"

namespace kilnsight::fuzzy {
namespace {

template <typename T>
void fuzzify_rows(const FuzzifiedFeatures& sets, const T* samples, std::size_t rows, T* degrees) {
  for (std::size_t row = 0; row < rows; ++row) {
    for (Eigen::Index feature = 0; feature < sets.medium.size(); ++feature) {
      const double medium = sets.medium[feature];
      const double value = *samples++;
      const double low = std::clamp((medium - value) / (medium - sets.low[feature]), 0.0, 1.0);
      const double high = std::clamp((value - medium) / (sets.high[feature] - medium), 0.0, 1.0);
      *degrees++ = static_cast<T>(low);
      *degrees++ = static_cast<T>(1 - low - high);
      *degrees++ = static_cast<T>(high);
    }
  }
}

}  // namespace

FuzzifiedFeatures FuzzifiedFeatures::fit(const Matrix& training) {
  check_samples(training);
  const auto features = training.cols();
  FuzzifiedFeatures sets{Vector(features), Vector(features), Vector(features)};
  for (Eigen::Index feature = 0; feature < features; ++feature) {
    const auto values = training.col(feature);
    const double medium = quantile(values, 0.5);
    const double low = quantile(values, 0.05);
    const double high = quantile(values, 0.95);
    // Where most values are equal, the sets still need a slope.
    const double range = values.maxCoeff() - values.minCoeff();
    const double width = range > 0 ? std::max(range, 1e-12 * std::abs(medium)) : std::max(1.0, std::abs(medium));
    sets.low[feature] = low < medium ? low : medium - width;
    sets.medium[feature] = medium;
    sets.high[feature] = high > medium ? high : medium + width;
  }
  return sets;
}

Matrix FuzzifiedFeatures::apply(const Matrix& samples) const {
  check_features(samples, medium.size());
  Matrix degrees(samples.rows(), 3 * samples.cols());
  fuzzify_rows(*this, samples.data(), samples.rows(), degrees.data());
  return degrees;
}

void FuzzifiedFeatures::apply(const float* samples, std::size_t rows, float* degrees) const {
  fuzzify_rows(*this, samples, rows, degrees);
}

}  // namespace kilnsight::fuzzy
