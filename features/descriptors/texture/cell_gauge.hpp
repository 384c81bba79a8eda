#pragma once

#include "descriptors/texture/measures.hpp"
#include "descriptors/texture/plane_filters.hpp"

namespace kilnsight::features {

/// Takes a set of measures in every cell of a surface.
class CellGauge {
 public:
  explicit CellGauge(const MeasureSet& set);

  /// CV_16S, with a row for each row of cells, in which each cell's `set.depth` compressed values lie side by side.
  /// Only `rows` are filled.
  cv::Mat measure(const Surface& surface, cv::Range rows) const;

  /// How many cells away, in any direction, a pixel can still change a cell's measures.
  int reach() const { return longest_lag_ + 1; }

 private:
  class Band;

  FilterGraph graph_;
  /// By slot.
  std::vector<Plane> planes_;
  int depth_;
  int longest_lag_ = 0;
};

}  // namespace kilnsight::features
