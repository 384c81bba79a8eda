#include "kilnsight/features/colour_histogram.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

#include "kilnsight/features/pixels.hpp"

namespace kilnsight::features {
namespace {

// Brightness, redness and blueness, with a value of each for every sampled pixel.
using ColourAxes = std::array<std::vector<float>, 3>;

template <class Pixel>
ColourAxes sample_colours(const cv::Mat& frame, std::span<const cv::Range> spans) {
  constexpr double kMostSamples = 70'000;
  const int spacing = std::max(2, cvCeil(std::sqrt(static_cast<double>(frame.total()) / kMostSamples)));
  // Staggered, so that an upright edge does not cross a whole column of samples at once.
  const auto first_in = [&](int y) { return spans[y].start + y / spacing % spacing; };
  std::size_t count = 0;
  for (int y = spacing / 2; y < frame.rows; y += spacing)
    count += std::max(0, spans[y].end - first_in(y) + spacing - 1) / spacing;
  const bool grey = frame.channels() == 1;
  ColourAxes axes{std::vector<float>(count), std::vector<float>(grey ? 0 : count),
                  std::vector<float>(grey ? 0 : count)};
  auto [brightness, redness, blueness] = std::array{axes[0].data(), axes[1].data(), axes[2].data()};
  for (int y = spacing / 2; y < frame.rows; y += spacing) {
    const auto* row = frame.ptr<Pixel>(y);
    for (int x = first_in(y), end = spans[y].end; grey && x < end; x += spacing) *brightness++ = row[x];
    for (int x = first_in(y), end = spans[y].end; !grey && x < end; x += spacing) {
      prefetch_pixel(frame, x, y + spacing);
      const Pixel* pixel = row + 3 * x;
      *brightness++ = luma_of(pixel);
      *redness++ = pixel[2] - pixel[1];
      *blueness++ = pixel[0] - pixel[1];
    }
  }
  return axes;
}

template <class Beyond>
int count_beyond(std::span<const float> values, float limit) {
  int count = 0;
#pragma omp simd reduction(+ : count)
  for (std::size_t k = 0; k < values.size(); ++k) count += Beyond()(values[k], limit) ? 1 : 0;
  return count;
}

float mean_of(const std::vector<float>& values) { return static_cast<float>(cv::mean(values)[0]); }

}  // namespace

ColourHistogram measure_colours(const cv::Mat& frame, std::span<const cv::Range> spans) {
  ColourAxes axes =
      frame.depth() == CV_8U ? sample_colours<std::uint8_t>(frame, spans) : sample_colours<std::uint16_t>(frame, spans);
  ColourHistogram histogram{};
  if (axes[0].empty()) return histogram;
  const float brightness = std::max(1.0F, mean_of(axes[0]));
  if (!axes[1].empty()) {
    histogram.redness = mean_of(axes[1]) / brightness;
    histogram.blueness = mean_of(axes[2]) / brightness;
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
    const int beyond = (bin.step < 0 ? count_beyond<std::less<>> : count_beyond<std::greater<>>)(values, limit);
    histogram.shares.at(k) = static_cast<float>(beyond) / static_cast<float>(values.size());
  }
  return histogram;
}

}  // namespace kilnsight::features
