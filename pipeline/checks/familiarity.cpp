#include "checks/familiarity.hpp"

#include <Eigen/Cholesky>
#include <set>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

Familiarity whiten_signatures(const fuzzy::Matrix& signatures) {
  constexpr Eigen::Index kMostReferences = 400;
  // Measures are logarithms to base 2; a difference of a few per cent is never remarkable.
  constexpr double kLeastSpread = 0.03;
  const fuzzy::Matrix centred = signatures.rowwise() - signatures.colwise().mean();
  fuzzy::Matrix covariance = centred.transpose() * centred / static_cast<double>(signatures.rows());
  covariance.diagonal().array() += kLeastSpread * kLeastSpread;

  Familiarity familiarity;
  familiarity.whitening =
      covariance.llt().matrixU().solve(fuzzy::Matrix::Identity(covariance.rows(), covariance.cols()));
  familiarity.references.resize(std::min(signatures.rows(), kMostReferences), signatures.cols());
  for (Eigen::Index k = 0; k < familiarity.references.rows(); ++k) {
    familiarity.references.row(k) =
        signatures.row(k * signatures.rows() / familiarity.references.rows()) * familiarity.whitening;
  }
  return familiarity;
}

double nearest_reference(const Familiarity& familiarity, const fuzzy::Vector& signature) {
  const fuzzy::Vector point = signature * familiarity.whitening;
  return (familiarity.references.rowwise() - point).rowwise().squaredNorm().minCoeff();
}

// Possibilistic c-means' membership, with m = 1.5.
double typicality_at(double squared_distance, double reach) { return 1 / (1 + std::pow(squared_distance / reach, 2)); }

}  // namespace

Familiarity Familiarity::fit(const fuzzy::Matrix& signatures, std::span<const int> folds,
                             std::vector<double>& held_out) {
  std::vector<double> distances(folds.size());
  for (const int fold : std::set(folds.begin(), folds.end())) {
    std::vector<int> others;
    for (int row = 0; row < std::ssize(folds); ++row) {
      if (folds[row] != fold) others.push_back(row);
    }
    const Familiarity without = whiten_signatures(signatures(others, Eigen::all));
    for (int row = 0; row < std::ssize(folds); ++row) {
      if (folds[row] == fold) distances[row] = nearest_reference(without, signatures.row(row));
    }
  }
  Familiarity familiarity = whiten_signatures(signatures);
  constexpr double kLeastReach = 50;
  // Not the greatest distance: one stray image must not make every surface familiar.
  familiarity.reach = std::max(kLeastReach, 3 * fuzzy::quantile(distances, 0.9));
  held_out.clear();
  for (const double distance : distances) held_out.push_back(typicality_at(distance, familiarity.reach));
  return familiarity;
}

std::optional<Fault> check_typicality(double typicality) {
  if (typicality >= 0.5) return std::nullopt;
  return Fault{Reason::unfamiliar, "the surface as a whole is unlike the training images"};
}

double Familiarity::typicality(std::span<const float> signature) const {
  const fuzzy::Vector point = fuzzy::FloatVector::Map(signature.data(), std::ssize(signature)).cast<double>();
  return typicality_at(nearest_reference(*this, point), reach);
}

}  // namespace kilnsight
