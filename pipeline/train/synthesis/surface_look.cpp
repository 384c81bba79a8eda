#include "train/synthesis/surface_look.hpp"

#include <opencv2/imgproc.hpp>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

// For grain of sigma s, the second differences at a distance r have a variance of 6 − 8 ρ(r) + 2 ρ(2r), where
// ρ(r) = exp(−r² / 4s²). The focus is the ratio of their sizes at 1 and 4 pixels.
double blur_at_focus(double focus) {
  const auto size = [](double r, double s) {
    return std::sqrt(6 - 8 * std::exp(-r * r / (4 * s * s)) + 2 * std::exp(-r * r / (s * s)));
  };
  double sigma = 0.5;
  while (sigma < 3 && size(1, sigma) / size(4, sigma) > focus) sigma *= 1.05;
  return sigma;
}

Detail detail_of(const cv::Mat1f& levels, const cv::Mat1f& smooth) {
  constexpr int kSamples = 4000;
  const int spacing = 1 + static_cast<int>(levels.total()) / kSamples;
  std::vector<float> sizes;
  for (int k = 0; k < static_cast<int>(levels.total()); k += spacing | 1)
    sizes.push_back(std::abs(levels(k) - smooth(k)) / (smooth(k) + 0.02F));
  return {fuzzy::quantile(sizes, 0.5) / 0.674F, fuzzy::quantile(sizes, 0.9) / 1.645F};
}

}  // namespace

SurfaceLook SurfaceLook::measure(const cv::Mat& frame, const features::Capture& capture) {
  // The middle of the part, clear of the background however it is turned.
  const cv::RotatedRect& pose = capture.outline.pose;
  const cv::Size2f size = pose.size * (capture.outline.on_background ? 0.7F : 1);
  const cv::Rect middle = cv::Rect(pose.center - cv::Point2f(size) / 2, size) & cv::Rect({}, frame.size());
  cv::Mat grey = frame(middle.empty() ? cv::Rect({}, frame.size()) : middle);
  if (grey.channels() == 3) cv::cvtColor(grey, grey, cv::COLOR_BGR2GRAY);
  cv::Mat1f levels;
  grey.convertTo(levels, CV_32F, frame.depth() == CV_8U ? 1.0 / 255 : 1.0 / 65535);

  SurfaceLook look{.blur = blur_at_focus(capture.exposure.focus)};
  do {
    const cv::Mat1f patch = levels(cv::Rect(0, 0, std::min(levels.cols, 512), std::min(levels.rows, 512))).clone();
    cv::Mat1f smooth;
    cv::GaussianBlur(patch, smooth, {}, 2);
    look.octaves.push_back(detail_of(patch, smooth));
    cv::pyrDown(levels, levels);
  } while (std::min(levels.rows, levels.cols) >= 8);
  return look;
}

Detail SurfaceLook::detail_at(double width) const {
  const double octave = std::clamp(std::log2(width / 2), 0.0, static_cast<double>(octaves.size() - 1));
  const Detail finer = octaves[cvFloor(octave)];
  const Detail coarser = octaves[cvCeil(octave)];
  const auto between = static_cast<float>(octave - std::floor(octave));
  return {std::lerp(finer.grain, coarser.grain, between), std::lerp(finer.marks, coarser.marks, between)};
}

}  // namespace kilnsight
