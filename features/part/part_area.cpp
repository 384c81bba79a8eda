#include "kilnsight/features/outline.hpp"

#include <algorithm>
#include <cmath>

namespace kilnsight::features {

std::vector<cv::Range> part_spans(const Outline& outline, cv::Size frame) {
  if (!outline.on_background) return std::vector<cv::Range>(frame.height, {0, frame.width});

  std::vector<cv::Range> spans(frame.height, {frame.width, 0});
  for (std::size_t k = 0; k < outline.corners.size(); ++k) {
    cv::Point2f top = outline.corners[k];
    cv::Point2f bottom = outline.corners[(k + 1) % outline.corners.size()];
    if (top.y > bottom.y) std::swap(top, bottom);
    const int last = std::min(frame.height, cvCeil(bottom.y - 0.5F));
    for (int y = std::max(0, cvCeil(top.y - 0.5F)); y < last; ++y) {
      const float crossing = std::lerp(top.x, bottom.x, (y + 0.5F - top.y) / (bottom.y - top.y));
      const int x = std::clamp(cvRound(crossing), 0, frame.width);
      spans[y] = {std::min(spans[y].start, x), std::max(spans[y].end, x)};
    }
  }
  for (cv::Range& span : spans) {
    if (span.start >= span.end) span = {0, 0};
  }
  return spans;
}

cv::Mat1b part_mask(const Outline& outline, cv::Size frame) {
  cv::Mat1b mask(frame, 0);
  for (int y = 0; const cv::Range span : part_spans(outline, frame))
    std::fill_n(mask[y++] + span.start, span.size(), 255);
  return mask;
}

}  // namespace kilnsight::features
