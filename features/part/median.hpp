#pragma once

#include <algorithm>
#include <vector>

namespace kilnsight::features {

/// The upper median. There must be a value.
inline float median_of(std::vector<float> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace kilnsight::features
