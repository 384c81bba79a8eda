#include "station/cameras/part_gate.hpp"

#include <opencv2/imgproc.hpp>
#include <utility>

#include "kilnsight/features/outline.hpp"

namespace kilnsight::station {
namespace {

/// In shares of the part's width. A smaller step is the belt standing still, and a larger one backwards is the next
/// part.
constexpr double kLeastProgress = 0.01;
constexpr double kStepToNextPart = 0.25;

}  // namespace

std::optional<cv::Mat> PartGate::give() {
  if (passage_.best.empty() || std::exchange(passage_.given, true)) return std::nullopt;
  return std::exchange(passage_.best, {});
}

std::optional<cv::Mat> PartGate::see(const cv::Mat& frame, cv::Rect area) {
  const features::Outline outline = features::find_outline(frame(area));
  const bool in_view = outline.on_background && !outline.faint();
  const bool whole = in_view && outline.whole();
  const double width = std::min(outline.pose.size.width, outline.pose.size.height);
  const cv::Point2f step = outline.pose.center - passage_.centre;

  std::optional<cv::Mat> chosen;
  const bool is_next_part = whole && step.dot(passage_.travel) < 0 && cv::norm(step) > kStepToNextPart * width;
  if (!in_view || (passage_.whole && (!whole || is_next_part))) {
    chosen = give();
    leaving_ = in_view;
    passage_ = {};
  }
  if (whole) {
    const double distance = cv::norm(outline.pose.center - cv::Point2f(area.size()) / 2);
    if (passage_.whole) passage_.travel += step;
    if (passage_.whole && distance > passage_.cost - kLeastProgress * width) {
      chosen = give();
    } else if (!passage_.given) {
      passage_.best = frame;
      passage_.cost = distance;
    }
    passage_.whole = true;
    passage_.centre = outline.pose.center;
  } else if (in_view && !leaving_ && -cv::contourArea(outline.corners) < passage_.cost) {
    passage_.best = frame;
    passage_.cost = -cv::contourArea(outline.corners);
  }
  return chosen;
}

}  // namespace kilnsight::station
