#pragma once

#include <span>

#include "kilnsight/pipeline/evidence.hpp"

namespace kilnsight {

inline cv::Rect in_pixels(cv::Rect cells, cv::Size cell) {
  return {cells.x * cell.width, cells.y * cell.height, cells.width * cell.width, cells.height * cell.height};
}

/// Sets a finding's area, length, breadth, contrast and marks from the pixels of its cells that stand out, in
/// brightness or colour, from the surface around them. Where none does, as in a fault of texture, the cells themselves
/// are measured. `spans` are the part's pixels in each row, and `reduction` is that of the level that found it.
void measure_defect(const cv::Mat& frame, std::span<const cv::Range> spans, std::span<const cv::Point> cells,
                    cv::Size cell_size, int reduction, Finding& finding);

}  // namespace kilnsight
