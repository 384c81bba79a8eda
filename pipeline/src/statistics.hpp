#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace kilnsight {

/// The value nearest to `share` of the way from the least to the greatest. There must be one.
template <class Number>
Number quantile(std::vector<Number> values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace kilnsight
