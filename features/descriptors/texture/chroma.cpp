#include "descriptors/texture/planar.hpp"

#include <opencv2/core.hpp>

#include "descriptors/texture/plane_filters.hpp"

namespace kilnsight::features {
namespace {

// Blue, green and red of each cell's share of the part, from 0 to 1. Files keep colour at half resolution, so one
// pixel in eight is enough.
template <class Pixel>
cv::Mat3f cell_colours(const cv::Mat& frame, std::span<const cv::Range> spans, cv::Size grid) {
  constexpr int kSamples = kCellSize * kCellSize / 8;
  cv::Mat3f colours(grid, cv::Vec3f());
  for (int row_of_four = 0; row_of_four < frame.rows; row_of_four += 4) {
    const int y = std::min(row_of_four + 2, frame.rows - 1);
    const auto* pixels = frame.ptr<cv::Vec<Pixel, 3>>(y);
    cv::Vec3f* row = colours[y / kCellSize];
    for (int x = spans[y].start; x < spans[y].end;) {
      const int cell = x / kCellSize;
      int blue = 0, green = 0, red = 0;
      for (const int end = std::min(spans[y].end, (cell + 1) * kCellSize); x < end; x += 2) {
        blue += pixels[x][0];
        green += pixels[x][1];
        red += pixels[x][2];
      }
      row[cell] += cv::Vec3f(blue, green, red);
    }
  }
  colours *= 1 / (kSamples * static_cast<double>(std::numeric_limits<Pixel>::max()));
  return colours;
}

}  // namespace

void measure_chroma(const cv::Mat& frame, std::span<const cv::Range> spans, cv::Size grid, MeasuredCells& cells) {
  if (!cells.set.has(kTint)) return;
  if (frame.channels() == 1) {
    for (const Planar measure : {kRedness, kBlueness, kTint}) cells.put(measure, cv::Mat::zeros(grid, CV_32F));
    return;
  }
  const cv::Mat3f colours = frame.depth() == CV_8U ? cell_colours<std::uint8_t>(frame, spans, grid)
                                                   : cell_colours<std::uint16_t>(frame, spans, grid);
  cv::Mat1f redness(grid);
  cv::Mat1f blueness(grid);
  for (int k = 0; k < grid.area(); ++k) {
    const cv::Vec3f& colour = colours(k);
    const float brightness = colour[0] + colour[1] + colour[2] + 0.03F;
    redness(k) = (colour[2] - colour[1]) / brightness;
    blueness(k) = (colour[0] - colour[1]) / brightness;
  }
  cells.put(kRedness, redness);
  cells.put(kBlueness, blueness);
  cv::Mat tint;
  cv::magnitude(redness - box_mean(redness, 15), blueness - box_mean(blueness, 15), tint);
  cells.put(kTint, tint);
}

}  // namespace kilnsight::features
