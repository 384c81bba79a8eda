#include "kilnsight/fuzzy/sets.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kilnsight/fuzzy/kernels.hpp"
#include "numeric/validation.hpp"

namespace kilnsight::fuzzy {

Vector set_union(const Vector& a, const Vector& b) { return a.cwiseMax(b); }

Vector set_intersection(const Vector& a, const Vector& b) { return a.cwiseMin(b); }

Vector complement(const Vector& set) { return 1 - set.array(); }

std::vector<int> support(const Vector& set) {
  std::vector<int> elements;
  for (int element = 0; element < set.size(); ++element) {
    if (set[element] > 0) elements.push_back(element);
  }
  return elements;
}

double closeness(const Vector& a, const Vector& b, Closeness measure) {
  if (a.size() != b.size() || a.size() == 0) throw std::invalid_argument("the sets must have the same elements");
  const auto size = static_cast<double>(a.size());
  if (measure == Closeness::hamming) return 1 - (a - b).lpNorm<1>() / size;
  if (measure == Closeness::euclidean) return 1 - std::sqrt((a - b).squaredNorm() / size);
  return (set_intersection(a, b).maxCoeff() + 1 - set_union(a, b).minCoeff()) / 2;
}

Patterns Patterns::fit(const Matrix& objects, std::span<const int> labels, int classes, Closeness measure) {
  check_samples(objects);
  check_labels(labels, objects.rows(), classes);
  Patterns result{Matrix::Zero(classes, objects.cols()), measure};
  std::vector<int> counts(classes);
  for (const int label : labels) ++counts[label];
  if (std::ranges::count(counts, 0) > 0) throw std::invalid_argument("a standard pattern needs at least one sample");
  for (Eigen::Index row = 0; row < objects.rows(); ++row) {
    result.standards.row(labels[row]) += objects.row(row) / counts[labels[row]];
  }
  return result;
}

Matrix Patterns::closenesses(const Matrix& objects) const {
  Matrix result(objects.rows(), standards.rows());
  for (Eigen::Index row = 0; row < objects.rows(); ++row) {
    for (Eigen::Index label = 0; label < standards.rows(); ++label) {
      result(row, label) = closeness(objects.row(row), standards.row(label), measure);
    }
  }
  return result;
}

Matrix Patterns::class_memberships(const Matrix& objects, double fuzzifier) const {
  check_fuzzifier(fuzzifier);
  Matrix degrees = (1 - closenesses(objects).array()).square();
  to_memberships(degrees.data(), degrees.rows(), degrees.cols(), fuzzifier, degrees.data());
  return degrees;
}

}  // namespace kilnsight::fuzzy
