#pragma once

#include "descriptors/texture/pyramid.hpp"

namespace kilnsight::features {

/// Takes the measures that radius over many cells: blotches, steps, streaks, lines and colour.
void measure_planes(const cv::Mat& frame, std::span<const cv::Range> spans, const PyramidPlanes& planes,
                    MeasuredCells& cells);

/// Measures each cell's colour, and how far it is from that of the surface around it. All zero for a grey frame.
void measure_chroma(const cv::Mat& frame, std::span<const cv::Range> spans, cv::Size grid, MeasuredCells& cells);

/// Measures how grinding marks or printed grain run down (or, if not `vertical`, across) a part, and where they break.
/// A reground or unglazed area may be no darker or rougher than the rest, but its grain does not continue the rest's.
void measure_grain(const PyramidPlanes& planes, bool vertical, MeasuredCells& cells);

}  // namespace kilnsight::features
