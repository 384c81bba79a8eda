#include <fmt/core.h>

#include <numeric>
#include <opencv2/imgproc.hpp>

#include "kilnsight/pipeline/dataset.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/image_file.hpp"
#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {
namespace {

cv::Mat labels_from_mask(const Example& example, cv::Size frame) {
  cv::Mat mask = read_frames(example.mask, {.bit_depth = 16}).front();
  if (mask.size() != frame) {
    const bool turned = mask.size() == cv::Size(frame.height, frame.width);
    throw InputError(printable(fmt::format("{}: the mask is {} x {} pixels, but its image {} is {} x {}{}",
                                           example.mask.string(), mask.cols, mask.rows, example.image.name, frame.width,
                                           frame.height, turned ? "; draw it on the image as viewers turn it" : "")));
  }
  if (mask.channels() == 3) {
    std::vector<cv::Mat> colours;
    cv::split(mask, colours);
    mask = cv::max(cv::max(colours[0], colours[1]), colours[2]);
  }
  double peak = 0;
  cv::minMaxIdx(mask, nullptr, &peak);
  if (peak == 0) return {};
  // Small values number the defects. Large ones are paint, whose soft or compressed edge is cut at half its height.
  constexpr double kLeastPaint = 64;
  cv::Mat labels = cv::Mat::zeros(frame, CV_8U);
  labels.setTo(example.label, mask >= (peak < kLeastPaint ? 1 : std::ceil(peak / 2)));
  return labels;
}

cv::Mat labels_from_marks(const std::vector<Mark>& marks, cv::Size frame) {
  cv::Mat labels = cv::Mat::zeros(frame, CV_8U);
  for (const Mark& mark : marks) {
    if (mark.polygon.empty()) continue;
    std::vector<cv::Point2d> corners;
    for (const cv::Point2f& share : mark.polygon) corners.emplace_back(share.x * frame.width, share.y * frame.height);
    const cv::Point2d centre = std::accumulate(corners.begin(), corners.end(), cv::Point2d()) / double(corners.size());
    // fillPoly includes its outline, so a corner on a pixel's border goes to the pixel on the inside.
    const auto pixel = [](double at, double middle, int size) {
      constexpr double kInwards = 0.01;
      return std::clamp(cvFloor(at > middle ? at - kInwards : at + kInwards), 0, size - 1);
    };
    std::vector<cv::Point> outline;
    outline.reserve(corners.size());
    for (const cv::Point2d& corner : corners) {
      outline.emplace_back(pixel(corner.x, centre.x, frame.width), pixel(corner.y, centre.y, frame.height));
    }
    cv::fillPoly(labels, std::vector<std::vector<cv::Point>>{outline}, mark.label);
  }
  return labels;
}

}  // namespace

cv::Mat read_labels(const Example& example, cv::Size frame) {
  if (!example.mask.empty()) return labels_from_mask(example, frame);
  return example.marks.empty() ? cv::Mat() : labels_from_marks(example.marks, frame);
}

}  // namespace kilnsight
