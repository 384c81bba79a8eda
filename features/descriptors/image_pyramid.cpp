#include "kilnsight/features/image_pyramid.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "descriptors/block_means.hpp"
#include "kilnsight/features/large_matrix.hpp"

namespace kilnsight::features {
namespace {

cv::Mat reduced(const cv::Mat& frame, int factor) {
  cv::Mat means = large_matrix({cv::divUp(frame.cols, factor), cv::divUp(frame.rows, factor)}, frame.type());
  tbb::parallel_for(tbb::blocked_range<int>(0, means.rows, 128), [&](const tbb::blocked_range<int>& rows) {
    kernels::block_means(frame, factor, {rows.begin(), rows.end()}, means);
  });
  return means;
}

}  // namespace

const ImagePyramid::Level& ImagePyramid::at(int reduction) {
  const auto finer =
      std::find_if(levels_.rbegin(), levels_.rend(), [&](const auto& level) { return reduction % level.first == 0; });
  const int factor = reduction / finer->first;
  if (factor == 1) return finer->second;

  Level level{reduced(finer->second.frame, factor), finer->second.capture};
  Outline& outline = level.capture.outline;
  if (outline.on_background) {
    // A pixel at the edge is now partly background.
    const float side = std::min(outline.pose.size.width, outline.pose.size.height) / static_cast<float>(factor);
    const float kept = std::max(0.5F, 1 - 1.5F / side);
    outline = outline.moved(kept / factor, outline.pose.center * ((1 - kept) / factor));
  } else {
    outline = whole_frame(level.frame.size());
  }
  return levels_[reduction] = std::move(level);
}

}  // namespace kilnsight::features
