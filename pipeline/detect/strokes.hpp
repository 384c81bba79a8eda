#pragma once

#include <opencv2/core/types.hpp>
#include <vector>

// Makes one scratch one group of cells.
namespace kilnsight {

using Cells = std::vector<cv::Point>;

/// The groups of cells in `marked` that are no more than a cell apart.
std::vector<Cells> touching_cells(const cv::Mat& marked, cv::Point origin = {});

/// Cuts thin lines apart where they cross; any other shape stays whole.
std::vector<Cells> split_at_crossings(const Cells& web);

/// Joins the pieces that continue one line, as those of a faint, dashed or crossed scratch do.
void join_strokes(std::vector<Cells>& pieces);

/// Two scratches can be followed through their crossing. Among three or more, which continues which is a guess, and
/// each box would take in all the others, so these are cut into the stretches between their crossings.
void cut_webs(std::vector<Cells>& scratches, cv::Size grid);

}  // namespace kilnsight
