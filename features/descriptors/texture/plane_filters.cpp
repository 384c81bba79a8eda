#include "descriptors/texture/plane_filters.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "descriptors/texture/kernels.hpp"

namespace kilnsight::features {

SparseFilter line_mean(int count, cv::Point step) {
  SparseFilter filter;
  for (int k = -count / 2; k <= count / 2; ++k) filter.push_back({k * step, 1.0F / static_cast<float>(count)});
  return filter;
}

cv::Mat strongest_response(const cv::Mat& plane, std::span<const SparseFilter> filters, bool either_sign) {
  cv::Point margin;
  for (const SparseFilter& filter : filters) {
    for (const Weight& each : filter)
      margin = {std::max(margin.x, std::abs(each.offset.x)), std::max(margin.y, std::abs(each.offset.y))};
  }
  const int stride = plane.cols + 2 * margin.x;
  std::vector<kernels::Tap> taps;
  for (const SparseFilter& filter : filters) {
    for (const auto& [offset, weight] : filter) taps.push_back({offset.y * stride + offset.x, weight});
  }

  // A strip at a time, so that the padded copy stays in cache.
  constexpr int kStripRows = 64;

  std::vector<int> mirrored(2 * margin.x);
  for (int x = 0; x < 2 * margin.x; ++x) {
    mirrored[x] = cv::borderInterpolate(x - margin.x + (x < margin.x ? 0 : plane.cols), plane.cols, cv::BORDER_REFLECT);
  }
  cv::Mat1f strongest(plane.size());
  const auto filter_strip = [&](int first) {
    thread_local std::vector<float> strip;
    strip.resize(std::max<std::size_t>(strip.size(), (kStripRows + 2 * margin.y) * stride + kernels::kSlack));
    const int rows = std::min(kStripRows, plane.rows - first);
    for (int y = 0; y < rows + 2 * margin.y; ++y) {
      const auto* from = plane.ptr<float>(cv::borderInterpolate(first + y - margin.y, plane.rows, cv::BORDER_REFLECT));
      float* to = &strip[y * stride];
      std::copy_n(from, plane.cols, to + margin.x);
      for (int x = 0; x < 2 * margin.x; ++x) to[x < margin.x ? x : x + plane.cols] = from[mirrored[x]];
    }
    for (int y = 0; y < rows; ++y) {
      kernels::respond(&strip[(y + margin.y) * stride + margin.x], taps, filters.front().size(), either_sign,
                       plane.cols, strongest[first + y]);
    }
  };
  if (plane.rows <= 2 * kStripRows) {
    for (int first = 0; first < plane.rows; first += kStripRows) filter_strip(first);
  } else {
    tbb::parallel_for(0, plane.rows, kStripRows, filter_strip);
  }
  return strongest;
}

}  // namespace kilnsight::features
