#include "checks/observation.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "base/wording.hpp"

namespace kilnsight {
namespace {

// Beyond this factor the lamp has failed, or something covers the patch.
constexpr float kMostLampDrift = 1.5F;

cv::Vec3f blue_first(const Rgb& colour) { return cv::Vec3d(colour[2], colour[1], colour[0]); }

}  // namespace

std::optional<features::Corners> Observation::corners() const {
  if (gauging) return gauging->corners;
  const std::vector<cv::Point2f>& frame = capture.outline.corners;
  if (capture.outline.on_background) return std::nullopt;
  return features::Corners{frame.at(0), frame.at(1), frame.at(2), frame.at(3)};
}

cv::Vec3f white_patch_colour(const cv::Mat& frame, const CaptureOptions& options) {
  const cv::Rect patch = options.white_patch.value();
  if ((patch & cv::Rect({}, frame.size())) != patch) {
    throw CaptureFault(
        Reason::damaged_frame,
        fmt::format("capture.white_patch does not fit in an image of {} x {} pixels", frame.cols, frame.rows));
  }
  const cv::Scalar mean = cv::mean(frame(patch)) / (frame.depth() == CV_8U ? 255.0 : 65535.0);
  const cv::Vec3f colour = frame.channels() == 1 ? cv::Vec3d::all(mean[0]) : cv::Vec3d(mean.val);
  if (std::ranges::max(colour.val) > features::kPureWhite || std::ranges::min(colour.val) < features::kPureBlack)
    throw CaptureFault(Reason::exposure,
                       "the white patch is pure white or black, so it does not show the lamp's colour");
  return colour;
}

cv::Mat evenly_lit(const cv::Mat& frame, const CaptureOptions& options) {
  if (options.camera && options.camera->frame != frame.size()) {
    throw CaptureFault(Reason::damaged_frame,
                       fmt::format("the frame is {} x {} pixels, and the camera was calibrated at {} x {}", frame.cols,
                                   frame.rows, options.camera->frame.width, options.camera->frame.height));
  }
  cv::Vec3f gains = blue_first(options.gains.value_or(Rgb{1, 1, 1}));
  if (options.white_patch && options.white_colour) {
    const cv::Vec3f seen = white_patch_colour(frame, options);
    for (int channel = 0; channel < 3; ++channel) {
      const float drift = seen[channel] / blue_first(*options.white_colour)[channel];
      if (drift > kMostLampDrift || drift < 1 / kMostLampDrift) {
        throw CaptureFault(Reason::exposure, fmt::format("the white patch is {} as bright as usual: is it covered?",
                                                         wording::percent(drift)));
      }
      gains[channel] /= drift;
    }
  }
  const cv::Mat3f flat_field = options.camera ? options.camera->flat_field : cv::Mat3f();
  return gains == cv::Vec3f::all(1) && flat_field.empty() ? frame
                                                          : features::correct_lighting(frame, gains, flat_field);
}

Observation observe(const cv::Mat& came, const cv::Mat& lit, cv::Rect area, const Recipe& recipe, bool find_part) {
  Observation seen{lit.size(), area.tl(), lit.channels() > 1, features::measure_capture(lit(area), find_part)};
  seen.integrity = features::check_integrity(came(area), cv::boundingRect(seen.capture.outline.corners));
  seen.gauging = features::gauge_part(lit(area), seen.capture,
                                      {geometry_of(recipe.capture), area.tl(), recipe.capture.pixel_size_mm});
  if (const auto& nominal = recipe.size.nominal) seen.nominal = *nominal / gauging_scale(recipe.capture);
  seen.has_calibres = !recipe.size.calibres.empty();
  return seen;
}

double gauging_scale(const CaptureOptions& options) {
  return geometry_of(options) != nullptr ? 1 : options.pixel_size_mm.value_or(1);
}

}  // namespace kilnsight
