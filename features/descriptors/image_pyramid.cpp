#include "kilnsight/features/image_pyramid.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace kilnsight::features {
namespace {

// OpenCV's own area filter is vectorised only for a factor of two. The last squares may repeat the frame's last pixels.
template <class Pixel, class Sum, int kChannels>
cv::Mat block_means(const cv::Mat& frame, int factor) {
  cv::Mat means((frame.rows + factor - 1) / factor, (frame.cols + factor - 1) / factor, frame.type());
  const float share = 1 / static_cast<float>(factor * factor);
  tbb::parallel_for(tbb::blocked_range<int>(0, means.rows, 128), [&](const tbb::blocked_range<int>& rows) {
    const int width = frame.cols * kChannels;
    std::vector<Sum> sums(means.cols * factor * kChannels);
    for (int y = rows.begin(); y < rows.end(); ++y) {
      std::ranges::fill(sums, 0);
      for (int row = y * factor; row < (y + 1) * factor; ++row) {
        const Pixel* __restrict pixels = frame.ptr<Pixel>(std::min(row, frame.rows - 1));
        Sum* __restrict to = sums.data();
#pragma omp simd
        for (int k = 0; k < width; ++k) to[k] += pixels[k];
      }
      for (int k = width; k < std::ssize(sums); ++k) sums[k] = sums[k - kChannels];
      const Sum* from = sums.data();
      for (Pixel *mean = means.ptr<Pixel>(y), *end = mean + means.cols * kChannels; mean < end; mean += kChannels) {
        std::array<int, kChannels> total{};
        for (int step = 0; step < factor; ++step, from += kChannels) {
          for (int channel = 0; channel < kChannels; ++channel) total[channel] += from[channel];
        }
        for (int channel = 0; channel < kChannels; ++channel)
          mean[channel] = static_cast<Pixel>(cvRound(total[channel] * share));
      }
    }
  });
  return means;
}

cv::Mat reduced(const cv::Mat& frame, int factor) {
  if (frame.depth() == CV_8U)
    return (frame.channels() == 1 ? block_means<uchar, ushort, 1> : block_means<uchar, ushort, 3>)(frame, factor);
  return (frame.channels() == 1 ? block_means<ushort, int, 1> : block_means<ushort, int, 3>)(frame, factor);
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
