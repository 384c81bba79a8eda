#include "detection/capture_limits.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "kilnsight/fuzzy/quantile.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/image_file.hpp"

namespace kilnsight {

void CaptureLimits::fit(std::span<const features::Capture> captures) {
  using features::Capture;
  const auto at = [&](double share, auto measure) {
    std::vector<double> values;
    for (const Capture& capture : captures) values.push_back(measure(capture));
    return fuzzy::quantile(values, share);
  };
  needs_background = at(0.1, [](const Capture& each) { return each.outline.on_background; }) > 0;
  needs_whole_part = needs_background && at(0.9, [](const Capture& each) { return each.outline.cut; }) == 0;
  // Whole parts are all of a size; views of a surface need not be.
  least_area = at(0.005, [](const Capture& each) { return cv::contourArea(each.outline.corners); }) *
               (needs_whole_part ? 0.8 : 0.25);

  const auto brightness = [](const Capture& each) { return each.exposure.brightness; };
  least_brightness = std::max(0.01, at(0.005, brightness) / 1.6);
  most_brightness = at(0.995, brightness) * 1.6;
  most_saturated = std::min(0.9, 0.03 + 1.5 * at(0.995, [](const Capture& each) { return each.exposure.saturated; }));
  most_black = std::min(0.9, 0.2 + 1.5 * at(0.995, [](const Capture& each) { return each.exposure.black; }));
  least_focus = 0.7 * at(0.005, [](const Capture& each) { return each.exposure.focus; });
  most_edge_width = 1 + 1.5 * at(0.995, [](const Capture& each) { return each.exposure.edge_width; });
}

std::optional<Fault> CaptureLimits::check(const features::Capture& capture) const {
  const features::Exposure& exposure = capture.exposure;
  if (needs_background && !capture.outline.on_background)
    return Fault{Reason::no_part, "no part stands out from the background"};
  if (needs_whole_part && capture.outline.cut) return Fault{Reason::no_part, "the part runs out of the frame"};
  if (exposure.brightness < least_brightness || exposure.brightness > most_brightness) {
    return Fault{Reason::exposure,
                 fmt::format("brightness is {:.0f}% of white; training allows {:.0f}% to {:.0f}%",
                             100 * exposure.brightness, 100 * least_brightness, 100 * std::min(1.0, most_brightness))};
  }
  if (exposure.saturated > most_saturated) {
    return Fault{Reason::exposure, fmt::format("{:.0f}% of the part is pure white", 100 * exposure.saturated)};
  }
  if (exposure.black > most_black) {
    return Fault{Reason::exposure, fmt::format("{:.0f}% of the part is pure black", 100 * exposure.black)};
  }
  if (exposure.focus < least_focus) {
    return Fault{Reason::blur,
                 fmt::format("focus is {:.3f}; training allows no less than {:.3f}", exposure.focus, least_focus)};
  }
  if (exposure.edge_width > most_edge_width) {
    return Fault{Reason::blur, fmt::format("the part's edge is {:.1f} pixels wide; training allows {:.1f}",
                                           exposure.edge_width, most_edge_width)};
  }
  if (const double area = cv::contourArea(capture.outline.corners); area < least_area) {
    return Fault{Reason::unfamiliar,
                 fmt::format("the part covers {:.0f} pixels; training allows no fewer than {:.0f}", area, least_area)};
  }

  return std::nullopt;
}

std::optional<Mismatch> CaptureLimits::mismatch(const features::Capture& capture) const {
  if (shape && seen_whole(capture.outline)) {
    if (const auto problem = shape->check(capture.outline)) return Mismatch{*problem};
  }
  return makeup ? makeup->check(capture.makeup, cv::contourArea(capture.outline.corners)) : std::nullopt;
}

cv::Rect inspected_area(cv::Size frame, const CaptureOptions& options) {
  constexpr int kLeastSide = 16;
  const cv::Rect area = region_of(frame, options);
  if (std::min(area.width, area.height) < kLeastSide) {
    throw InputError(fmt::format("{} x {} pixels is too small to inspect; the least is {} a side", area.width,
                                 area.height, kLeastSide));
  }
  return area;
}

}  // namespace kilnsight
