#include "kilnsight/fuzzy/sets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "checks.hpp"
#include "kilnsight/fuzzy/kernels.hpp"

namespace kilnsight::fuzzy {
namespace {

/// What is wrong with the points of a triangle or trapezoid, or null.
const char* corner_fault(const Term& term) {
  const std::vector<double>& points = term.points;
  if (term.shape == Shape::triangle && points.size() != 3) return "a triangle has three corners";
  if (term.shape == Shape::trapezoid && points.size() != 4) return "a trapezoid has four corners";
  if (std::ranges::any_of(points, [](double point) { return std::isnan(point); }) || !std::ranges::is_sorted(points)) {
    return "its corners must run from lowest to highest";
  }
  const auto endless_slope = [](double foot, double top) { return foot != top && !std::isfinite(top - foot); };
  if (endless_slope(points[0], points[1]) || endless_slope(points.back(), points[points.size() - 2])) {
    return "a slope cannot be endless; for a shoulder, use a trapezoid with both corners of one side infinite";
  }
  return nullptr;
}

const char* bell_fault(const Term& term) {
  const std::vector<double>& points = term.points;
  const bool sound = points.size() == 2 && std::isfinite(points[0]) && std::isfinite(points[1]) && points[1] > 0;
  return sound ? nullptr : "a Gaussian has a centre and a sigma above zero";
}

}  // namespace

void check_term(const Term& term) {
  if (const char* fault = term.shape == Shape::gaussian ? bell_fault(term) : corner_fault(term)) {
    throw std::invalid_argument(fmt::format("term '{}': {}", term.name, fault));
  }
}

double degree(const Term& term, double value) {
  if (std::isnan(value)) return 0;
  const std::vector<double>& points = term.points;
  if (term.shape == Shape::gaussian) {
    const double deviations = (value - points[0]) / points[1];
    return std::exp(-deviations * deviations / 2);
  }
  const double top_left = points[1];
  const double top_right = points[points.size() - 2];
  if (value < points.front() || value > points.back()) return 0;
  if (value < top_left) return (value - points.front()) / (top_left - points.front());
  if (value > top_right) return (points.back() - value) / (points.back() - top_right);
  return 1;
}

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
