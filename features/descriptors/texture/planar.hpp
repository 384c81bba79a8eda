#pragma once

#include "descriptors/texture/pyramid.hpp"

namespace kilnsight::features {

/// Takes the measures that radius over many cells: blotches, steps, streaks, lines and colour.
void measure_planes(const cv::Mat& frame, std::span<const cv::Range> spans, const PyramidPlanes& planes,
                    MeasuredCells& cells);

}  // namespace kilnsight::features
