#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace kilnsight::fuzzy {

/// The value with this share of the others below it. `values` is any Eigen vector that is not empty.
template <typename Values>
double quantile(const Values& values, double share) {
  std::vector<double> ordered(values.begin(), values.end());
  const auto place = ordered.begin() + std::lround(share * static_cast<double>(ordered.size() - 1));
  std::nth_element(ordered.begin(), place, ordered.end());
  return *place;
}

}  // namespace kilnsight::fuzzy
