#include "descriptors/block_means.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "descriptors/block_means_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "descriptors/texture/vectors_inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace kilnsight::features::kernels::HWY_NAMESPACE {

// The means of the squares that start at a vector's worth of places from `x` on. Returns how many those are.
template <int kChannels, class Pixel>
HWY_INLINE int mean_squares_at(const Pixel* const* lines, int factor, int x, Pixel* out) {
  const auto sum_in = [&](auto sums) HWY_ATTR {
    auto sum = hn::Zero(sums);
#pragma GCC unroll 3
    for (int k = 0; k < factor; ++k) {
      __builtin_prefetch(lines[factor + k] + x, 0, 2);
#pragma GCC unroll 3
      for (int step = 0; step < factor; ++step)
        sum =
            sum + hn::PromoteTo(sums, hn::LoadU(hn::Rebind<Pixel, decltype(sums)>(), lines[k] + x + step * kChannels));
    }
    return sum;
  };
  if constexpr (sizeof(Pixel) == 1) {
    // The usual case, in twice the lanes: a ninth is 7282 / 65536 to well within a half.
    const hn::CappedTag<std::int16_t, 2 * kLanes> shorts;
    const hn::Rebind<Pixel, decltype(shorts)> bytes;
    if (factor == 3) {
      hn::StoreU(hn::DemoteTo(bytes, hn::MulHigh(sum_in(shorts) + hn::Set(shorts, 4), hn::Set(shorts, 7282))), bytes,
                 out + x);
      return static_cast<int>(hn::Lanes(shorts));
    }
  }
  const hn::Rebind<Pixel, Floats> pixels;
  const Vec mean = hn::ConvertTo(Floats(), sum_in(Ints())) * all(1 / static_cast<float>(factor * factor));
  hn::StoreU(hn::DemoteTo(pixels, hn::NearestInt(mean)), pixels, out + x);
  return kStep;
}

// Vectors cannot skip, so the mean is taken at every place, and then those where a square starts are picked.
template <class Pixel, int kChannels, int kKnownFactor>
void block_means_of(const cv::Mat& frame, int any_factor, cv::Range rows, cv::Mat& means) {
  const int factor = kKnownFactor > 0 ? kKnownFactor : any_factor;
  const int square = factor * kChannels;
  const float share = 1 / static_cast<float>(factor * factor);
  // The squares for which no vector reads past the row.
  const int inner = std::max(0, (frame.cols * kChannels - 2 * kLanes) / square - 1);
  std::vector<Pixel> everywhere(inner * square + 2 * kLanes);
  // Those of one row of squares, and of the next.
  std::vector<const Pixel*> lines(2 * factor);
  for (int y = rows.start; y < rows.end; ++y) {
    for (int k = 0; k < 2 * factor; ++k) lines[k] = frame.ptr<Pixel>(std::min(y * factor + k, frame.rows - 1));
    Pixel* __restrict to = everywhere.data();
    for (int x = 0; x < inner * square;) {
      x += mean_squares_at<kChannels>(lines.data(), factor, x, to);
      if (square > kLanes && x % square >= kChannels) x += square - x % square;
    }
    // One move copies a colour and a spare value, which the next colour replaces.
    auto* mean = means.ptr<Pixel>(y);
#pragma GCC unroll 4
    for (std::ptrdiff_t x = 0; x < inner; ++x)
      std::memcpy(mean + x * kChannels, to + x * square, sizeof(Pixel) * (kChannels == 1 ? 1 : 4));
    for (int value = inner * kChannels; value < means.cols * kChannels; ++value) {
      int sum = 0;
      for (int k = 0; k < factor * factor; ++k)
        sum += lines[k / factor]
                    [std::min(value / kChannels * factor + k % factor, frame.cols - 1) * kChannels + value % kChannels];
      mean[value] = static_cast<Pixel>(cvRound(static_cast<float>(sum) * share));
    }
  }
}

template <class Pixel, int kChannels>
void block_means_by_factor(const cv::Mat& frame, int factor, cv::Range rows, cv::Mat& means) {
  (factor == 3 ? block_means_of<Pixel, kChannels, 3> : block_means_of<Pixel, kChannels, 0>)(frame, factor, rows, means);
}

void mean_blocks(const cv::Mat& frame, int factor, cv::Range rows, cv::Mat& means) {
  const bool grey = frame.channels() == 1;
  if (frame.depth() == CV_8U) {
    (grey ? block_means_by_factor<uchar, 1> : block_means_by_factor<uchar, 3>)(frame, factor, rows, means);
  } else {
    (grey ? block_means_by_factor<ushort, 1> : block_means_by_factor<ushort, 3>)(frame, factor, rows, means);
  }
}

}  // namespace kilnsight::features::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kilnsight::features::kernels {

HWY_EXPORT(mean_blocks);
void block_means(const cv::Mat& frame, int factor, cv::Range rows, cv::Mat& means) {
  HWY_DYNAMIC_DISPATCH(mean_blocks)(frame, factor, rows, means);
}

}  // namespace kilnsight::features::kernels
#endif
