#pragma once

#include <opencv2/core/mat.hpp>
#include <optional>

namespace kilnsight::station {

/// Of a free-running camera's frames, picks one for each part that passes: that in which it is nearest the middle. A
/// part that never shows whole still gets a frame, which inspection then refuses. An empty belt gives nothing.
class PartGate {
 public:
  /// Looks only at `area`. Gives a part's frame as soon as it is known to be the best; that is never the one given now.
  std::optional<cv::Mat> see(const cv::Mat& frame, cv::Rect area);

 private:
  /// A part's way through the frame.
  struct Passage {
    cv::Mat best;
    /// Of that frame: how far the part is from the middle or, if it is cut, minus its area.
    double cost = HUGE_VAL;
    bool whole = false;
    bool given = false;
    /// Where it was last seen whole, and how far it has come since it first was.
    cv::Point2f centre;
    cv::Point2f travel;
  };

  std::optional<cv::Mat> give();

  Passage passage_;
  /// Whether the cut part that is in view may be the last one, on its way out.
  bool leaving_ = false;
};

}  // namespace kilnsight::station
