#pragma once

#include <cmath>
#include <opencv2/core.hpp>

namespace kilnsight {

inline double log_uniform(cv::RNG& random, double least, double most) {
  return least * std::pow(most / least, random.uniform(0.0, 1.0));
}

inline bool chance(cv::RNG& random, double share) { return random.uniform(0.0, 1.0) < share; }

}  // namespace kilnsight
