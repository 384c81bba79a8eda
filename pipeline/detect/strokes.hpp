#pragma once

#include <opencv2/core/types.hpp>
#include <vector>

namespace kilnsight {

using Cells = std::vector<cv::Point>;

/// Joins the pieces that continue one line, as those of a faint or dashed scratch do.
void join_strokes(std::vector<Cells>& pieces);

}  // namespace kilnsight
