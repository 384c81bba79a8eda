#include "cells/planar.hpp"

#include <tbb/parallel_invoke.h>

#include <cmath>
#include <numbers>
#include <opencv2/core.hpp>

#include "cells/grain.hpp"
#include "cells/plane_filters.hpp"

namespace kilnsight::features {
namespace {

void measure_blotches(const cv::Mat& shade, MeasuredCells& cells) {
  const cv::Mat near = box_mean(shade, 3);
  const cv::Mat around = box_mean(near, 7);
  // Lighting changes the shade far more than texture does, so it is kept below the compression's knee.
  cells.put(kShade, shade * 0.02);
  cells.put(kBlotch16, shade - near);
  cells.put(kBlotch32, near - around);
  cells.put(kBlotch64, around - box_mean(around, 15));

  cells.put(kStepX, response(near, {{{2, 0}, 1}, {{-2, 0}, -1}}, true));
  cells.put(kStepY, response(near, {{{0, 2}, 1}, {{0, -2}, -1}}, true));
}

// Grinding marks and printed grain run the length of a part, so a long mean along them leaves only what breaks them.
void measure_streaks(const cv::Mat& half_cells, cv::Point way, Planar dark, Planar bright, MeasuredCells& cells) {
  if (!cells.set.has(dark)) return;
  SparseFilter less_mean = line_mean(13, 2 * way);
  for (Weight& place : less_mean) place.weight = (place.offset == cv::Point() ? 1 : 0) - place.weight;
  const cv::Mat residual = response(half_cells, less_mean);
  const int count = residual.cols / 2;
  std::vector<float> darkest(count);
  std::vector<float> brightest(count);
  for (int row = 0; row < residual.rows / 2; ++row) {
    const auto* upper = residual.ptr<float>(2 * row);
    const auto* lower = residual.ptr<float>(2 * row + 1);
    for (int x = 0; x < count; ++x) {
      darkest[x] = -std::min(std::min(upper[2 * x], upper[2 * x + 1]), std::min(lower[2 * x], lower[2 * x + 1]));
      brightest[x] = std::max(std::max(upper[2 * x], upper[2 * x + 1]), std::max(lower[2 * x], lower[2 * x + 1]));
    }
    cells.put(dark, row, 0, darkest.data(), count);
    cells.put(bright, row, 0, brightest.data(), count);
  }
}

// How much stronger the creases are along the best direction through a cell than across that direction.
void measure_line(const cv::Mat& crease, Planar line, MeasuredCells& cells) {
  if (!cells.set.has(line)) return;
  constexpr int kDirections = 8;
  std::vector<SparseFilter> filters(kDirections / 2);
  for (int direction = 0; direction < kDirections / 2; ++direction) {
    const double angle = std::numbers::pi * direction / kDirections;
    for (const int reach : {-3, -2, -1, 1, 2, 3}) {
      const cv::Point along(cvRound(reach * std::cos(angle)), cvRound(reach * std::sin(angle)));
      filters[direction].push_back({along, 1.0F / 6});
      filters[direction].push_back({{-along.y, along.x}, -1.0F / 6});
    }
  }
  cells.put(line, strongest_response(crease, filters, true));
}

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

}  // namespace

void measure_planes(const cv::Mat& frame, std::span<const cv::Range> spans, const PyramidPlanes& planes,
                    MeasuredCells& cells) {
  // The two longest come first and last, so that different threads take them.
  tbb::parallel_invoke(
      [&] { measure_grain(planes, true, cells); }, [&] { measure_chroma(frame, spans, planes.cells.size(), cells); },
      [&] { measure_blotches(planes.cells, cells); },
      [&] {
        measure_streaks(planes.half_cells, {0, 1}, kDarkInColumn, kBrightInColumn, cells);
      },
      [&] {
        measure_streaks(planes.half_cells, {1, 0}, kDarkInRow, kBrightInRow, cells);
      },
      [&] { measure_line(planes.fine_dark_crease, kFineDarkLine, cells); },
      [&] { measure_line(planes.dark_crease, kDarkLine, cells); },
      [&] { measure_line(planes.bright_crease, kBrightLine, cells); }, [&] { measure_grain(planes, false, cells); });
}

}  // namespace kilnsight::features
