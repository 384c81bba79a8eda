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

/// Groups the cells over a threshold that touch, or that continue one line.
GroupedCells group_cells(const cv::Mat1f& scores, float threshold, double softness = 1);

/// The cells, halved until each piece fills a fair part of its box: one box around a long, slanted crack would show
/// little but good surface. The cells keep their order.
std::vector<std::vector<cv::Point>> compact_stretches(std::vector<cv::Point> cells);

}  // namespace kilnsight
