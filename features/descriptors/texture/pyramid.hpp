#pragma once

#include <span>

#include "descriptors/texture/measures.hpp"

namespace kilnsight::features {

/// Planes that the pooled measures leave behind, all CV_32F.
struct PyramidPlanes {
  /// Log2 brightness relative to the part's, at two values and at one value to a cell's side.
  cv::Mat half_cells;
  cv::Mat cells;
  /// Creases, for following lines from cell to cell.
  cv::Mat fine_dark_crease;
  cv::Mat dark_crease;
  cv::Mat bright_crease;
  /// The finest grain each way.
  cv::Mat bend_x;
  cv::Mat bend_y;
  /// The mean of each column of pixels in a cell, and of each row; the second plane is transposed, to match the first.
  cv::Mat column_profiles;
  cv::Mat row_profiles;
};

/// Takes the pooled measures at every scale. Outside `spans`, the frame is replaced by the brightness of the nearest
/// surface, so that neither the background nor a sound edge is seen.
PyramidPlanes measure_pyramid(const cv::Mat& frame, const Capture& capture, std::span<const cv::Range> spans,
                              MeasuredCells& cells);

}  // namespace kilnsight::features
