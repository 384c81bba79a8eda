#pragma once

#include <opencv2/core/types.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kilnsight {

/// The sizes that a frame may have, upright or turned. A smaller one shows less of the part, and a larger one may be at
/// another scale.
class FrameSizes {
 public:
  /// Allows any size.
  FrameSizes() = default;
  /// Cameras give a few exact sizes, and then only those fit. Frames that were cut out around their parts vary, and
  /// then a size may lie as far outside their range as that is wide.
  explicit FrameSizes(std::span<const cv::Size> trained);

  /// What is wrong, in words.
  std::optional<std::string> check(cv::Size frame) const;

 private:
  /// The short side comes first.
  struct Range {
    cv::Size least;
    cv::Size most;
  };
  std::vector<Range> ranges_;
};

}  // namespace kilnsight
