#include "kilnsight/fuzzy/neighbours.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "classifiers/nearest.hpp"
#include "numeric/validation.hpp"

namespace kilnsight::fuzzy {
namespace {

/// Calls `visit(query, its k nearest samples)` for each query, in parallel.
void visit_neighbours(const Matrix& queries, const Matrix& samples, std::size_t k,
                      const std::function<void(Eigen::Index, std::vector<Neighbour>&)>& visit) {
  const NearestSamples index(samples, queries.rows());
  tbb::parallel_for(tbb::blocked_range<Eigen::Index>(0, queries.rows(), 32), [&](const auto& range) {
    std::vector<Neighbour> nearest;
    std::vector<double> scratch;
    for (Eigen::Index row = range.begin(); row < range.end(); ++row) {
      index.find(queries.row(row), k, nearest, scratch);
      visit(row, nearest);
    }
  });
}

void check_neighbour_count(int k) {
  if (k < 1) throw std::invalid_argument("there must be at least one neighbour");
}

}  // namespace

Matrix Neighbours::class_memberships(const Matrix& queries) const {
  check_samples(samples);
  check_features(queries, samples.cols());
  check_fuzzifier(fuzzifier);
  check_neighbour_count(k);
  if (grades.rows() != samples.rows()) throw std::invalid_argument("each training sample needs a row of grades");

  Matrix result = Matrix::Zero(queries.rows(), grades.cols());
  visit_neighbours(queries, samples, k, [&](Eigen::Index query, const std::vector<Neighbour>& nearest) {
    // The weights over their sum are FCM's memberships to the neighbours.
    std::vector<double> weights(nearest.size());
    std::ranges::transform(nearest, weights.begin(), &Neighbour::first);
    to_memberships(weights.data(), 1, weights.size(), fuzzifier, weights.data());
    for (std::size_t index = 0; index < nearest.size(); ++index) {
      result.row(query) += weights[index] * grades.row(nearest[index].second);
    }
  });
  return result;
}

Matrix crisp_grades(std::span<const int> labels, int classes) {
  check_labels(labels, std::ssize(labels), classes);
  Matrix grades = Matrix::Zero(std::ssize(labels), classes);
  for (Eigen::Index row = 0; row < grades.rows(); ++row) grades(row, labels[row]) = 1;
  return grades;
}

Matrix neighbour_grades(const Matrix& samples, std::span<const int> labels, int classes, int k) {
  constexpr double kOwnShare = 0.51;
  check_samples(samples);
  check_labels(labels, samples.rows(), classes);
  check_neighbour_count(k);
  Matrix grades = crisp_grades(labels, classes);
  if (samples.rows() == 1) return grades;

  grades *= kOwnShare;
  const auto wanted = static_cast<std::size_t>(k);
  visit_neighbours(samples, samples, wanted + 1, [&](Eigen::Index row, std::vector<Neighbour>& nearest) {
    std::erase_if(nearest, [&](const Neighbour& other) { return other.second == row; });
    nearest.resize(std::min(nearest.size(), wanted));
    for (const Neighbour& other : nearest) {
      grades(row, labels[other.second]) += (1 - kOwnShare) / static_cast<double>(nearest.size());
    }
  });
  return grades;
}

}  // namespace kilnsight::fuzzy
