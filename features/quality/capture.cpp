#include "kilnsight/features/capture.hpp"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "kilnsight/features/outline.hpp"
#include "part/median.hpp"

namespace kilnsight::features {
namespace {

constexpr int kExposureSamples = 2500;
constexpr int kCoarseRadius = 4;

// The size of the second differences of brightness around a pixel, `radius` pixels each way.
template <class Pixel>
[[gnu::always_inline]] inline cv::Vec2f curvature(const cv::Mat& frame, int x, int y, std::ptrdiff_t radius) {
  const Pixel* here = frame.ptr<Pixel>(y, x);
  const int channels = frame.channels();
  const auto luma = [&](std::ptrdiff_t offset) -> float {
    return channels == 1 ? here[offset] : luma_of(here + offset);
  };
  const std::ptrdiff_t across = radius * channels;
  const auto down = static_cast<std::ptrdiff_t>(radius * frame.step[0] / sizeof(Pixel));
  const float twice = 2 * luma(0);
  return cv::Vec2f(std::abs(luma(-across) + luma(across) - twice), std::abs(luma(-down) + luma(down) - twice)) *
         (1.0F / std::numeric_limits<Pixel>::max());
}

// As median_of, for values from 0 to 1. Counting them by grey level leaves few to put in order.
float median_level(const std::vector<float>& levels) {
  const auto grey = [](float level) { return static_cast<std::uint8_t>(255 * level); };
  std::array<std::size_t, 256> counts{};
  for (const float level : levels) ++counts[grey(level)];
  std::size_t rank = levels.size() / 2;
  int middle = 0;
  while (rank >= counts[middle]) rank -= counts[middle++];
  std::vector<float> near;
  std::ranges::copy_if(levels, std::back_inserter(near), [&](float level) { return grey(level) == middle; });
  std::ranges::nth_element(near, near.begin() + static_cast<std::ptrdiff_t>(rank));
  return near[rank];
}

double median_edge_width(const cv::Mat& frame, const Outline& outline) {
  constexpr int kRadius = 16;
  constexpr int kPlacesOnSide = 5;
  std::vector<float> widths;
  for (std::size_t side = 0; outline.on_background && side < outline.corners.size(); ++side) {
    const cv::Point2f start = outline.corners[side];
    const cv::Point2f run = outline.corners[(side + 1) % outline.corners.size()] - start;
    const cv::Point across = std::abs(run.y) > std::abs(run.x) ? cv::Point(1, 0) : cv::Point(0, 1);
    for (int place = 0; place < kPlacesOnSide; ++place) {
      const cv::Point middle = start + run * ((place + 0.5) / kPlacesOnSide);
      const auto level = [&](int step) {
        const cv::Point at = middle + step * across;
        return luma_at(frame, std::clamp(at.x, 0, frame.cols - 1), std::clamp(at.y, 0, frame.rows - 1));
      };
      float steepest = 1e-6F;
      for (int step = -kRadius; step < kRadius; ++step)
        steepest = std::max(steepest, std::abs(level(step + 1) - level(step)));
      widths.push_back(std::abs(level(kRadius) - level(-kRadius)) / steepest);
    }
  }
  return widths.empty() ? 0 : median_of(widths);
}

template <class Pixel>
Exposure measure_exposure(const cv::Mat& frame, const Outline& outline, std::span<const cv::Range> spans) {
  // Odd, so that the samples do not keep step with a JPEG's blocks.
  const int spacing = static_cast<int>(std::sqrt(static_cast<double>(frame.total()) / kExposureSamples)) | 1;
  std::vector<float> levels;
  levels.reserve(cv::divUp(frame.rows, spacing) * cv::divUp(frame.cols, spacing));
  cv::Vec2d fine;
  cv::Vec2d coarse;
  int curvatures = 0;
  const cv::Rect box = cv::boundingRect(outline.corners);
  cv::Matx33d sums;
  cv::Matx33d counts;
  for (int y = std::min(spacing, frame.rows) / 2; y < frame.rows; y += spacing) {
    for (int x = spans[y].start + std::min(spacing, spans[y].size()) / 2; x < spans[y].end; x += spacing) {
      levels.push_back(luma_at(frame, x, y));
      const int row = std::clamp(3 * (y - box.y) / box.height, 0, 2);
      const int column = std::clamp(3 * (x - box.x) / box.width, 0, 2);
      sums(row, column) += levels.back();
      ++counts(row, column);
      if (std::min({x - spans[y].start, spans[y].end - 1 - x, y, frame.rows - 1 - y}) < kCoarseRadius) continue;
      fine += curvature<Pixel>(frame, x, y, 1);
      coarse += curvature<Pixel>(frame, x, y, kCoarseRadius);
      ++curvatures;
    }
  }
  if (levels.empty()) return {.black = 1};

  const auto share = [&](auto test) {
    return static_cast<double>(std::ranges::count_if(levels, test)) / static_cast<double>(levels.size());
  };

  const double brightness = median_level(levels);
  double darkest = 0;
  double brightest = 0;
  cv::minMaxIdx(sums.div(counts), &darkest, &brightest, nullptr, nullptr, cv::Mat(counts) > 0);
  // The worse direction counts, since a moving belt blurs only one.
  return {.brightness = brightness,
          .saturated = share([](float level) { return level > kPureWhite; }),
          .black = share([](float level) { return level < kPureBlack; }),
          .focus = std::min(fine[0] / (coarse[0] + 1e-6), fine[1] / (coarse[1] + 1e-6)),
          .edge_width = median_edge_width(frame, outline),
          .unevenness = (brightest - darkest) / std::max<double>(brightness, kPureBlack),
          .grain = (coarse[0] + coarse[1]) / std::max(1, 2 * curvatures) / std::max<double>(brightness, kPureBlack)};
}

}  // namespace

Capture measure_capture(const cv::Mat& frame, bool find_part) {
  Outline outline = find_part ? find_outline(frame) : whole_frame(frame.size());
  const std::vector<cv::Range> spans = part_spans(outline, frame.size());
  const Exposure exposure = (frame.depth() == CV_8U ? measure_exposure<std::uint8_t>
                                                    : measure_exposure<std::uint16_t>)(frame, outline, spans);
  return {std::move(outline), exposure, measure_colours(frame, spans)};
}

}  // namespace kilnsight::features
