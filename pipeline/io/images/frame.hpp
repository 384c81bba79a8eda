#pragma once

#include "io/images/decoders.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// A decoded page as a frame. Works in the page's own pixels where it can. Throws InputError.
cv::Mat finish_frame(StoredPage page, const CaptureOptions& options);

}  // namespace kilnsight
