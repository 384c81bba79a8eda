#include "descriptors/texture/planar.hpp"

#include <tbb/parallel_invoke.h>

#include <cmath>
#include <numbers>
#include <opencv2/core.hpp>

#include "descriptors/texture/plane_filters.hpp"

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
    for (const int radius : {-3, -2, -1, 1, 2, 3}) {
      const cv::Point along(cvRound(radius * std::cos(angle)), cvRound(radius * std::sin(angle)));
      filters[direction].push_back({along, 1.0F / 6});
      filters[direction].push_back({{-along.y, along.x}, -1.0F / 6});
    }
  }
  cells.put(line, strongest_response(crease, filters, true));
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
