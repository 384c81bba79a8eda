#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace kilnsight {

/// Cells that belong to one defect.
struct CellGroup {
  /// Strongest first.
  std::vector<cv::Point> cells;
  /// Their evidence together: that of the strongest, and more for a larger area.
  double score = 0;
};

struct GroupedCells {
  /// Strongest first.
  std::vector<CellGroup> groups;
  /// The strongest evidence that is in no group.
  CellGroup rest;
};

/// Groups the suspicious cells that touch, or that continue one line.
GroupedCells group_cells(const cv::Mat1f& scores);

}  // namespace kilnsight
