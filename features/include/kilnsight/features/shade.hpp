#pragma once

#include <opencv2/core/matx.hpp>

namespace kilnsight::features {

/// CIELAB's L*, a* and b*.
using Lab = cv::Vec3d;

/// Takes blue, green and red, from 0 to 1, as sRGB.
Lab to_lab(const cv::Vec3f& colour);

/// The CMC (l:c) colour difference. ISO 10545-16 has l = 1.5 and c = 1 for glazed tiles.
double cmc_difference(const Lab& standard, const Lab& sample, double lightness_weight = 1.5);

}  // namespace kilnsight::features
