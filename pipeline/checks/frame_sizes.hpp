#pragma once

#include <opencv2/core/types.hpp>
#include <span>
#include <string>
#include <vector>

namespace kilnsight {

/// The sizes that a frame may have, upright or turned. A smaller one shows less of the part, and a larger one may be at
/// another scale.
struct FrameSizes {
  /// The short side comes first.
  struct Range {
    cv::Size least;
    cv::Size most;
  };
  /// With none, any size fits.
  std::vector<Range> ranges;

  /// Cameras give a few exact sizes, and then only those fit. Frames that were cut out around their parts vary, and
  /// then a size may lie as far outside their range as that is wide.
  static FrameSizes fit(std::span<const cv::Size> trained);

  bool fits(cv::Size frame) const;
  /// Such as "480 x 640 or 500 x 1200-1320".
  std::string in_words() const;
};

}  // namespace kilnsight
