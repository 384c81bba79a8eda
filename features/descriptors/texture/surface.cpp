#include "descriptors/texture/surface.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "descriptors/texture/kernels.hpp"
#include "kilnsight/features/pixels.hpp"

namespace kilnsight::features {
namespace {

// Added to relative brightness before the logarithm, which would magnify noise in shadows without bound.
constexpr float kShadowFloor = 0.1F;

// Files keep colour at half resolution, so one pixel in eight is enough: every second one, of two rows in a cell.
template <class Pixel>
void sample_chroma(const cv::Mat& frame, std::span<const cv::Range> spans, int row, std::span<float> redness,
                   std::span<float> blueness) {
  constexpr int kHalf = kCellSize / 2;
  constexpr float kDarkness = 0.03F * 2 * kHalf * std::numeric_limits<Pixel>::max();
  std::array<const Pixel*, 2> pixels{};
  std::array<cv::Range, 2> on_part;
  for (int half = 0; half < 2; ++half) {
    const int top = row * kCellSize + half * kHalf;
    const int y = std::min(top + 2, frame.rows - 1);
    pixels.at(half) = frame.ptr<Pixel>(y);
    on_part.at(half) = top < frame.rows ? spans[y] : cv::Range(0, 0);
  }
  const auto sum_up = [&](int cell, auto whole) {
    int blue = 0, green = 0, red = 0;
#pragma GCC unroll 8
    for (int sample = 0; sample < 2 * kHalf; ++sample) {
      const cv::Range span = on_part[sample / kHalf];
      const std::ptrdiff_t x = std::ptrdiff_t{cell} * kCellSize + span.start % 2 + sample % kHalf * 2;
      if (!whole && (x < span.start || x >= span.end)) continue;
      const Pixel* pixel = pixels[sample / kHalf] + 3 * x;
      blue += pixel[0];
      green += pixel[1];
      red += pixel[2];
    }
    const float share = 1 / (static_cast<float>(blue + green + red) + kDarkness);
    redness[cell] = static_cast<float>(red - green) * share;
    blueness[cell] = static_cast<float>(blue - green) * share;
  };
  const cv::Range in_both = on_part[0] & on_part[1];
  int cell = 0;
  for (; cell < std::ssize(redness) && cell * kCellSize < in_both.start; ++cell) sum_up(cell, std::false_type());
  for (; (cell + 1) * kCellSize <= in_both.end; ++cell) sum_up(cell, std::true_type());
  for (; cell < std::ssize(redness); ++cell) sum_up(cell, std::false_type());
}

}  // namespace

Surface::Surface(const cv::Mat& frame, const Capture& capture, std::span<const cv::Range> spans)
    : frame_(frame), spans_(spans), gain_(1 / static_cast<float>(std::max(capture.exposure.brightness, 0.004))) {
  if (capture.outline.on_background) backdrop_ = extend_beyond_outline();
}

void Surface::read_brightness(int y, float* out) const {
  const auto [first, last] = spans_[y];
  const auto fill_from = [&](int x, int end) {
    const float* backdrop = backdrop_[y / kCellSize];
    for (; x < end; x += kCellSize - x % kCellSize) std::fill_n(out + x, kCellSize, backdrop[x / kCellSize]);
  };
  if (!backdrop_.empty()) fill_from(0, first);
  if (frame_.depth() == CV_8U) {
    kernels::log_luma(frame_.ptr<std::uint8_t>(y) + first * frame_.channels(), frame_.channels(), last - first,
                      gain_ / 255, kShadowFloor, out + first);
  } else {
    kernels::log_luma(frame_.ptr<std::uint16_t>(y) + first * frame_.channels(), frame_.channels(), last - first,
                      gain_ / 65535, kShadowFloor, out + first);
  }
  if (!backdrop_.empty()) fill_from(last, frame_.cols);
}

void Surface::read_chroma(int row, std::span<float> redness, std::span<float> blueness) const {
  if (frame_.channels() == 1) {
    std::ranges::fill(redness, 0);
    std::ranges::fill(blueness, 0);
    return;
  }
  (frame_.depth() == CV_8U ? sample_chroma<std::uint8_t> : sample_chroma<std::uint16_t>)(frame_, spans_, row, redness,
                                                                                         blueness);
}

cv::Mat1f Surface::extend_beyond_outline() const {
  constexpr int kSpacing = 2 * kCellSize;
  constexpr float kPrior = 0.002F;
  cv::Mat2f weighted(cv::divUp(frame_.rows, kSpacing), cv::divUp(frame_.cols, kSpacing), cv::Vec2f());
  for (int y = kSpacing / 2; y < frame_.rows; y += kSpacing) {
    // The outline is convex, so this stretch is too far from it to count.
    constexpr int kFar = kBackdropReach * kCellSize;
    const bool has_middle = y >= kFar && y + kFar < frame_.rows;
    const cv::Range middle = has_middle ? spans_[y - kFar] & spans_[y + kFar] : cv::Range(0, 0);
    for (int x = kSpacing / 2; x < spans_[y].end; x += kSpacing) {
      if (x < spans_[y].start || (x >= middle.start + kFar && x < middle.end - kFar)) continue;
      prefetch_pixel(frame_, x, y + kSpacing);
      const float level = luma_at(frame_, x, y) * gain_;
      // A chip must not darken the surface that it is compared with.
      const float weight = level > 0.5F && level < 2 ? 1 : 0.02F;
      weighted(y / kSpacing, x / kSpacing) = {level * weight, weight};
    }
  }
  const auto triangle = cv::Matx<float, 1, 9>(1, 2, 3, 4, 5, 4, 3, 2, 1) / 25.0F;
  cv::sepFilter2D(weighted, weighted, -1, triangle, triangle);
  cv::Mat1f level(weighted.size());
  std::transform(weighted[0], weighted[0] + weighted.total(), level[0],
                 [](const cv::Vec2f& sums) { return (sums[0] + kPrior) / (sums[1] + kPrior) + kShadowFloor; });
  cv::log(level, level);
  cv::Mat cells;
  cv::resize(level / std::log(2.0), cells, {}, 2, 2);
  return cells;
}

}  // namespace kilnsight::features
