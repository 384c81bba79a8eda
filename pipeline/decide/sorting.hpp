#pragma once

#include <optional>
#include <span>

#include "kilnsight/pipeline/record.hpp"

// What a plant boxes its parts by: grade, shade and calibre.

namespace kilnsight {

/// Gives a record the face, size, calibre and shade that its judged frames show. Returns why no box can be chosen, if
/// the part is in no calibre or between two shades.
std::optional<Deviation> sort_part(std::span<const Evidence* const> frames, const Recipe& recipe, Record& record);

/// Gives an accepted or a rejected record its grade, if the plant has grades: the worst that a rule concluded.
void give_grade(const GradingOptions& grading, Record& record);

/// Where a finding lies on a part, in pixels.
Position position_on(const cv::RotatedRect& pose, const Finding& finding);

}  // namespace kilnsight
