#include "kilnsight/features/colour_histogram.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

#include "kilnsight/features/pixels.hpp"

namespace kilnsight::features {
namespace {

// Every so many pixels of the part, each way.
class SampleGrid {
 public:
  SampleGrid(const cv::Mat& frame, std::span<const cv::Range> spans)
      : frame_(frame),
        spans_(spans),
        spacing_(std::max(2, cvCeil(std::sqrt(static_cast<double>(frame.total()) / kMostSamples)))) {}

  std::size_t size() const {
    std::size_t count = 0;
    for (int y = spacing_ / 2; y < frame_.rows; y += spacing_)
      count += std::max(0, spans_[y].end - first_in(y) + spacing_ - 1) / spacing_;
    return count;
  }

  template <class Pixel, class Take>
  void for_each(Take take) const {
    const std::ptrdiff_t channels = frame_.channels();
    for (int y = spacing_ / 2; y < frame_.rows; y += spacing_) {
      const auto* row = frame_.ptr<Pixel>(y);
      for (int x = first_in(y), end = spans_[y].end, step = spacing_; x < end; x += step) take(row + channels * x);
    }
  }

 private:
  static constexpr double kMostSamples = 70'000;

  // Staggered, so that an upright edge does not cross a whole column of samples at once.
  int first_in(int y) const { return spans_[y].start + y / spacing_ % spacing_; }

  const cv::Mat& frame_;
  std::span<const cv::Range> spans_;
  int spacing_;
};

// Brightness, redness and blueness, with a value of each for every sampled pixel.
struct ColourSample {
  std::array<std::vector<float>, 3> axes;
  /// For 8-bit grey, each level stands once instead, with the number of its pixels.
  std::vector<int> counts;
  float pixels = 0;

  float mean(int axis) const {
    const double sum = counts.empty() ? cv::sum(axes.at(axis))[0]
                                      : std::inner_product(counts.begin(), counts.end(), axes[0].begin(), 0.0);
    return static_cast<float>(sum / pixels);
  }

  template <class Beyond>
  float share_beyond(const std::vector<float>& values, float limit) const {
    int count = 0;
    if (counts.empty()) {
#pragma omp simd reduction(+ : count)
      // NOLINTNEXTLINE(modernize-loop-convert): the pragma needs a counter.
      for (std::size_t k = 0; k < values.size(); ++k) count += Beyond()(values[k], limit) ? 1 : 0;
    }
    for (std::size_t k = 0; k < counts.size(); ++k) count += Beyond()(values[k], limit) ? counts[k] : 0;
    return static_cast<float>(count) / pixels;
  }
};

template <class Pixel>
ColourSample sample_colours(const cv::Mat& frame, std::span<const cv::Range> spans) {
  const SampleGrid grid(frame, spans);
  const std::size_t size = grid.size();
  ColourSample sample{.pixels = static_cast<float>(size)};
  auto& axes = sample.axes;
  if (frame.type() == CV_8UC1) {
    sample.counts.resize(256);
    grid.for_each<Pixel>([counts = sample.counts.data()](const Pixel* pixel) { ++counts[*pixel]; });
    axes[0].resize(256);
    std::iota(axes[0].begin(), axes[0].end(), 0.0F);
  } else if (frame.channels() == 1) {
    grid.for_each<Pixel>([&](const Pixel* pixel) { axes[0].push_back(*pixel); });
  } else {
    for (std::vector<float>& axis : axes) axis.resize(size);
    grid.for_each<Pixel>([&, next = 0](const Pixel* pixel) mutable {
      axes[0][next] = luma_of(pixel);
      axes[1][next] = pixel[2] - pixel[1];
      axes[2][next++] = pixel[0] - pixel[1];
    });
  }
  return sample;
}

}  // namespace

ColourHistogram measure_colours(const cv::Mat& frame, std::span<const cv::Range> spans) {
  ColourSample sample =
      frame.depth() == CV_8U ? sample_colours<std::uint8_t>(frame, spans) : sample_colours<std::uint16_t>(frame, spans);
  auto& axes = sample.axes;
  ColourHistogram histogram{};
  if (sample.pixels == 0) return histogram;
  const float brightness = std::max(1.0F, sample.mean(0));
  if (!axes[1].empty()) {
    histogram.redness = sample.mean(1) / brightness;
    histogram.blueness = sample.mean(2) / brightness;
    // A shaded pixel of the part's own colour is no other colour.
    cv::scaleAdd(axes[0], -histogram.redness, axes[1], axes[1]);
    cv::scaleAdd(axes[0], -histogram.blueness, axes[2], axes[2]);
  }
  const cv::Vec3f from_green(histogram.blueness, 0, histogram.redness);
  histogram.mean = (cv::Vec3f::all(1 - luma_of(from_green)) + from_green) *
                   (brightness / (frame.depth() == CV_8U ? 255.0F : 65535.0F));

  for (std::size_t k = 0; k < kColourBins.size(); ++k) {
    const ColourBin& bin = kColourBins.at(k);
    const std::vector<float>& values = axes.at(static_cast<std::size_t>(bin.axis));
    if (values.empty()) continue;
    const float limit = bin.step * brightness + (bin.axis == ColourBin::Axis::brightness ? brightness : 0);
    histogram.shares.at(k) = bin.step < 0 ? sample.share_beyond<std::less<>>(values, limit)
                                          : sample.share_beyond<std::greater<>>(values, limit);
  }
  return histogram;
}

}  // namespace kilnsight::features
