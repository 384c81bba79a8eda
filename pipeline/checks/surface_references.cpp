#include "checks/surface_references.hpp"

#include <Eigen/Cholesky>

namespace kilnsight {

SurfaceReferences SurfaceReferences::fit(const fuzzy::Matrix& signatures) {
  constexpr Eigen::Index kMostReferences = 400;
  // Measures are logarithms to base 2; a difference of a few per cent is never remarkable.
  constexpr double kLeastSpread = 0.03;
  const fuzzy::Matrix centred = signatures.rowwise() - signatures.colwise().mean();
  fuzzy::Matrix covariance = centred.transpose() * centred / static_cast<double>(signatures.rows());
  covariance.diagonal().array() += kLeastSpread * kLeastSpread;

  SurfaceReferences references;
  references.whitening =
      covariance.llt().matrixU().solve(fuzzy::Matrix::Identity(covariance.rows(), covariance.cols()));
  references.points.resize(std::min(signatures.rows(), kMostReferences), signatures.cols());
  for (Eigen::Index k = 0; k < references.points.rows(); ++k) {
    references.points.row(k) = signatures.row(k * signatures.rows() / references.points.rows()) * references.whitening;
  }
  return references;
}

double SurfaceReferences::novelty(std::span<const float> signature) const {
  const fuzzy::Vector point =
      fuzzy::FloatVector::Map(signature.data(), std::ssize(signature)).cast<double>() * whitening;
  double least = HUGE_VAL;
  for (const auto reference : points.rowwise()) {
    // Most references are ruled out by their first values.
    constexpr Eigen::Index kFew = 16;
    double sum = 0;
    for (Eigen::Index first = 0; first < point.size() && sum < least; first += kFew)
      sum += (reference - point).segment(first, std::min(kFew, point.size() - first)).squaredNorm();
    least = std::min(least, sum);
  }
  return std::sqrt(least);
}

}  // namespace kilnsight
