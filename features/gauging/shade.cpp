#include "kilnsight/features/shade.hpp"

#include <algorithm>
#include <cmath>

namespace kilnsight::features {

// OpenCV's conversion interpolates in a table, and is out by up to half a unit, which is half a shade.
Lab to_lab(const cv::Vec3f& colour) {
  // From linear blue, green and red to X, Y and Z, each as a share of D65's.
  static const cv::Matx33d to_xyz(0.189873, 0.376184, 0.433943, 0.072192, 0.715169, 0.212639,  //
                                  0.872803, 0.109447, 0.017750);
  cv::Vec3d linear = colour;
  for (double& value : linear.val) value = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
  cv::Vec3d xyz = to_xyz * linear;
  for (double& value : xyz.val) value = value > 216.0 / 24389 ? std::cbrt(value) : (24389.0 / 27 * value + 16) / 116;
  return {116 * xyz[1] - 16, 500 * (xyz[0] - xyz[1]), 200 * (xyz[1] - xyz[2])};
}

double cmc_difference(const Lab& standard, const Lab& sample, double lightness_weight) {
  constexpr double kDegree = CV_PI / 180;
  const double chroma = std::hypot(standard[1], standard[2]);
  const double hue = std::fmod(std::atan2(standard[2], standard[1]) / kDegree + 360, 360);
  const double t = hue >= 164 && hue <= 345 ? 0.56 + std::abs(0.2 * std::cos((hue + 168) * kDegree))
                                            : 0.36 + std::abs(0.4 * std::cos((hue + 35) * kDegree));
  const double f = std::sqrt(std::pow(chroma, 4) / (std::pow(chroma, 4) + 1900));
  const double lightness_scale = standard[0] < 16 ? 0.511 : 0.040975 * standard[0] / (1 + 0.01765 * standard[0]);
  const double chroma_scale = 0.0638 * chroma / (1 + 0.0131 * chroma) + 0.638;

  const Lab step = sample - standard;
  const double chroma_step = std::hypot(sample[1], sample[2]) - chroma;
  const double hue_step = std::sqrt(std::max(0.0, step[1] * step[1] + step[2] * step[2] - chroma_step * chroma_step));
  return std::hypot(step[0] / (lightness_weight * lightness_scale), chroma_step / chroma_scale,
                    hue_step / (chroma_scale * (f * t + 1 - f)));
}

}  // namespace kilnsight::features
