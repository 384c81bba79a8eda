#include "checks/capture_limits.hpp"

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "kilnsight/fuzzy/quantile.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

// "rows 8 to 15 are", or "column 8 is".
std::string lines_in_words(const features::LineRun& run, cv::Point origin) {
  const cv::Range lines = run.lines + (run.columns ? origin.x : origin.y);
  const char* line = run.columns ? "column" : "row";
  if (lines.size() == 1) return fmt::format("{} {} is", line, lines.start);
  return fmt::format("{}s {} to {} are", line, lines.start, lines.end - 1);
}

}  // namespace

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

std::optional<Fault> CaptureLimits::check(const features::FrameIntegrity& integrity, cv::Point origin) const {
  if (integrity.blank && !saw_blank_lines) {
    return Fault{Reason::damaged_frame, lines_in_words(*integrity.blank, origin) + " blank, as after lost packets"};
  }
  if (integrity.repeated && !saw_repeated_lines) {
    return Fault{Reason::damaged_frame,
                 lines_in_words(*integrity.repeated, origin) + " copied from elsewhere in the frame"};
  }
  return std::nullopt;
}

bool CaptureLimits::shows_usual_part(const features::Outline& outline) const {
  // The least area is a fifth under that of the smallest part in training.
  const double area = cv::contourArea(outline.corners);
  return needs_whole_part && seen_whole(outline) && area >= least_area && area <= 1.6 * least_area;
}

std::optional<Evidence> as_stale_view(const Evidence& view, const features::FrameDigest& earlier) {
  const std::optional<features::StaleLines> stale = features::stale_lines(view.digest, earlier);
  if (!stale) return std::nullopt;
  Evidence failed = stale->most
                        ? failed_view(view.file, Reason::repeated_frame, "the camera sent the same frame again")
                        : failed_view(view.file, Reason::damaged_frame,
                                      lines_in_words(stale->run, view.heat_area.tl()) + " left from an earlier frame");
  failed.page = view.page;
  return failed;
}

std::optional<Mismatch> CaptureLimits::mismatch(const features::Capture& capture) const {
  if (shape && seen_whole(capture.outline)) {
    if (const auto problem = shape->check(capture.outline)) return Mismatch{*problem};
  }
  return makeup ? makeup->check(capture.makeup, cv::contourArea(capture.outline.corners)) : std::nullopt;
}

}  // namespace kilnsight
