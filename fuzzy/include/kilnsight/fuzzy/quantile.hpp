#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace kilnsight::fuzzy {

/// The value nearest to `share` of the way from the least to the greatest. `values` is any range that is not empty.
template <class Values>
auto quantile(const Values& values, double share) {
  std::vector ordered(values.begin(), values.end());
  const auto place = ordered.begin() + std::lround(share * static_cast<double>(ordered.size() - 1));
  std::nth_element(ordered.begin(), place, ordered.end());
  return *place;
}

}  // namespace kilnsight::fuzzy
