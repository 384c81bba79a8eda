#include "kilnsight/fuzzy/normaliser.hpp"

#include "numeric/validation.hpp"

namespace kilnsight::fuzzy {

Normaliser Normaliser::fit(const Matrix& training, Scaling scaling) {
  check_samples(training);
  Normaliser result{Vector::Zero(training.cols()), Vector::Ones(training.cols())};
  if (scaling == Scaling::none) return result;

  const Vector least = training.colwise().minCoeff();
  const Vector range = training.colwise().maxCoeff() - least;
  if (scaling == Scaling::minmax) {
    result = {least, range};
  } else {
    result.offset = training.colwise().mean();
    result.scale = (training.rowwise() - result.offset).array().square().colwise().mean().sqrt();
  }
  for (Eigen::Index feature = 0; feature < training.cols(); ++feature) {
    // By the range, since a constant's deviation is the rounding of its mean and seldom zero.
    const bool constant = range[feature] <= 1e-14 * std::abs(least[feature]) || result.scale[feature] == 0;
    if (constant) {
      result.offset[feature] = least[feature];
      result.scale[feature] = 1;
    }
  }
  return result;
}

Matrix Normaliser::apply(const Matrix& samples) const {
  check_features(samples, offset.size());
  return (samples.rowwise() - offset).array().rowwise() / scale.array();
}

Matrix Normaliser::restore(const Matrix& normalised) const {
  check_features(normalised, offset.size());
  return (normalised.array().rowwise() * scale.array()).rowwise() + offset.array();
}

}  // namespace kilnsight::fuzzy
