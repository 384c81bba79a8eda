#pragma once

#include <span>

#include "descriptors/texture/measures.hpp"

namespace kilnsight::features {

/// Measures each cell's colour, and how far it is from that of the surface around it. All zero for a grey frame.
void measure_chroma(const cv::Mat& frame, std::span<const cv::Range> spans, cv::Size grid, MeasuredCells& cells);

}  // namespace kilnsight::features
