#pragma once

#include <opencv2/core/mat.hpp>

#include "kilnsight/pipeline/inspector.hpp"

namespace kilnsight {

/// The frame that gave this evidence, read again. Empty if it cannot be read, or is no longer the size it was.
cv::Mat read_view_frame(const Inspector& inspector, const Part& part, const Evidence& view);

inline bool lies_in(const Region& region, const Evidence& view) {
  return region.file == view.file && region.page == view.page;
}

/// The views in the order that they matter: by their strongest region, then failed ones, then the rest.
std::vector<const Evidence*> views_by_interest(const InspectedPart& inspected);

}  // namespace kilnsight
