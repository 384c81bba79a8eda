#include "kilnsight/fuzzy/discriminant.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace kilnsight::fuzzy {
namespace {

struct DiscriminantOptions {
  /// How far the features' covariance is drawn towards their being independent.
  double shrinkage = 0.1;
  /// Of a feature whose class means differ by no more than chance.
  double least_weight = 0.15;
  /// At this m, the middle fifth of the way between two distant classes has no membership over 0.8.
  double fuzzifier = 1.5;
  int folds = 5;
};
constexpr DiscriminantOptions kDiscriminant;
constexpr std::array kDistanceFloors{0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0};

Discriminant fit_space(const Matrix& samples, const std::vector<int>& labels, const Vector& least_spread) {
  const int classes = std::ranges::max(labels) + 1;
  Matrix means = Matrix::Zero(classes, samples.cols());
  Vector counts = Vector::Zero(classes);
  for (int row = 0; row < samples.rows(); ++row) {
    means.row(labels[row]) += samples.row(row);
    ++counts(labels[row]);
  }
  means.array().colwise() /= counts.transpose().array();
  const Matrix within = samples - means(labels, Eigen::all);
  const Matrix between = means.rowwise() - samples.colwise().mean();

  // Each feature in its own spreads, and shrunk as James and Stein would by how little it tells the classes apart.
  const Vector variance =
      within.colwise().squaredNorm() / std::max<double>(1, samples.rows() - classes) + least_spread.cwiseAbs2();
  const Vector f_ratio = (counts * between.cwiseAbs2()).cwiseQuotient(variance) / (classes - 1);
  const Vector weight = (1 - 1 / (f_ratio.array() + 1e-9)).max(0).sqrt().max(kDiscriminant.least_weight);
  const Vector scale = weight.cwiseQuotient(variance.cwiseSqrt());

  const Matrix scaled = within * scale.asDiagonal();
  Matrix covariance = scaled.transpose() * scaled * ((1 - kDiscriminant.shrinkage) / samples.rows());
  covariance.diagonal().array() += kDiscriminant.shrinkage;
  const Matrix targets = (between * scale.asDiagonal()).transpose();
  const Matrix directions = covariance.llt().solve(targets);
  // The class means span one dimension less than there are classes.
  const Eigen::SelfAdjointEigenSolver<Matrix> axes(targets.transpose() * directions);
  const Matrix projection = scale.asDiagonal() * directions * axes.eigenvectors().rightCols(classes - 1) *
                            axes.eigenvalues().tail(classes - 1).cwiseMax(1e-9).cwiseSqrt().cwiseInverse().asDiagonal();
  return {projection, means * projection};
}

}  // namespace

Discriminant Discriminant::fit(const Matrix& samples, std::span<const int> labels, const Vector& least_spread) {
  std::array<double, kDistanceFloors.size()> losses{};
  for (int fold = 0; fold < kDiscriminant.folds; ++fold) {
    std::vector<int> kept;
    std::vector<int> kept_labels;
    std::vector<int> held_out;
    // The first of each class is always kept, so that none goes missing.
    std::vector<int> met(std::ranges::max(labels) + 1);
    for (int row = 0; row < samples.rows(); ++row) {
      const int place = met[labels[row]]++;
      const bool is_kept = place == 0 || place % kDiscriminant.folds != fold;
      (is_kept ? kept : held_out).push_back(row);
      if (is_kept) kept_labels.push_back(labels[row]);
    }
    Discriminant trial = fit_space(samples(kept, Eigen::all), kept_labels, least_spread);
    for (std::size_t k = 0; k < losses.size(); ++k) {
      trial.distance_floor = kDistanceFloors.at(k);
      for (const int row : held_out) losses.at(k) -= std::log(trial.memberships(samples.row(row))(labels[row]));
    }
  }
  Discriminant fitted = fit_space(samples, {labels.begin(), labels.end()}, least_spread);
  fitted.distance_floor = kDistanceFloors.at(std::ranges::min_element(losses) - losses.begin());
  return fitted;
}

Vector Discriminant::memberships(const Vector& sample) const {
  if (sample.size() != projection.rows()) throw std::invalid_argument("a sample has other features than were trained");
  const Vector distances = (centres.rowwise() - sample * projection).rowwise().squaredNorm();
  const Vector nearness = (distances.array() + distance_floor).pow(-1 / (kDiscriminant.fuzzifier - 1));
  return nearness / nearness.sum();
}

}  // namespace kilnsight::fuzzy
