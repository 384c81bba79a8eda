#pragma once

#include <opencv2/core/types.hpp>
#include <vector>

// Makes one scratch one group of cells.
namespace kilnsight {

using Cells = std::vector<cv::Point>;

/// The groups of cells in `marked` that are no more than a cell apart.
std::vector<Cells> touching_cells(const cv::Mat& marked, cv::Point origin = {});

/// Cuts a web of thin lines into its two scratches or, if it has more, at every crossing;
/// any other shape stays whole.
std::vector<Cells> split_at_crossings(const Cells& web);

/// Joins the pieces that continue one line, as those of a faint, dashed or crossed scratch do.
void join_strokes(std::vector<Cells>& pieces);

}  // namespace kilnsight
