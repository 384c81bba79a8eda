#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kilnsight/fuzzy/sets.hpp"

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

}  // namespace kilnsight::fuzzy
