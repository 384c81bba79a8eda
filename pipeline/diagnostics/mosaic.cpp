#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "diagnostics/photograph.hpp"

namespace kilnsight {

// Under a colour filter array, the four pixels of each 2 x 2 block differ in the same way all over the frame, and the
// two green ones, which lie on a diagonal, agree. Interlacing and the stripes of a line sensor have no such diagonal.
std::string advice_on_mosaic(const cv::Mat& frame) {
  constexpr int kLeastSide = 16;
  constexpr int kLargestSide = 1024;
  constexpr double kLeastContrast = 0.03;
  constexpr double kStandardErrors = 8;
  if (frame.channels() != 1 || std::min(frame.cols, frame.rows) < kLeastSide) return {};
  const cv::Size size(std::min(frame.cols, kLargestSide), std::min(frame.rows, kLargestSide));
  const cv::Mat centre = frame(cv::Rect({(frame.cols - size.width) / 2, (frame.rows - size.height) / 2}, size));
  cv::Size whole;
  cv::Point origin;
  centre.locateROI(whole, origin);

  // The 3 x 3 binomial filter keeps the scene and its slopes, and nothing of a pattern that repeats every two pixels.
  cv::Mat1f pixels;
  centre.convertTo(pixels, CV_32F);
  cv::Mat1f scene;
  cv::GaussianBlur(pixels, scene, {3, 3}, 0);
  const cv::Mat1f pattern(pixels - scene);
  const double blocks = size.area() / 4.0;
  cv::Matx22d means;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) means((origin.y + y) % 2, (origin.x + x) % 2) += pattern(y, x) / blocks;
  }

  const auto [lowest, highest] = std::ranges::minmax(means.val);
  const double contrast = highest - lowest;
  const double standard_error = cv::norm(pattern) / std::sqrt(size.area() * blocks);
  if (contrast <= std::max(kLeastContrast * cv::mean(pixels)[0], kStandardErrors * standard_error)) return {};
  const bool falling_agrees = std::abs(means(0, 0) - means(1, 1)) < contrast / 4;
  const bool rising_agrees = std::abs(means(0, 1) - means(1, 0)) < contrast / 4;
  if (!falling_agrees && !rising_agrees) return {};
  // Where red and blue agree too, green is the brighter, since sensors are most sensitive to it.
  const bool starts_green = falling_agrees && (!rising_agrees || means(0, 0) > means(0, 1));
  return fmt::format("It looks like a raw Bayer frame: set capture.bayer to {}, whichever gives the true colours.",
                     starts_green ? "grbg or gbrg" : "rggb or bggr");
}

}  // namespace kilnsight
