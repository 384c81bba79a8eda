#include <fmt/core.h>

#include <opencv2/core.hpp>

#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/dataset.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {

cv::Mat read_mask(const Example& example, cv::Size frame) {
  if (example.mask.empty()) return {};
  cv::Mat mask = read_frames(example.mask, {.bit_depth = 16}).front();
  if (mask.size() != frame) {
    const bool turned = mask.size() == cv::Size(frame.height, frame.width);
    throw InputError(fmt::format("{}: the mask is {} x {} pixels, but its image {} is {} x {}{}", example.mask.string(),
                                 mask.cols, mask.rows, example.image.name, frame.width, frame.height,
                                 turned ? "; draw it on the image as viewers turn it" : ""));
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
  return mask >= (peak < kLeastPaint ? 1 : std::ceil(peak / 2));
}

}  // namespace kilnsight
