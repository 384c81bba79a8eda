#pragma once

#include <optional>
#include <span>
#include <string>

#include "checks/makeup_limits.hpp"
#include "checks/shape_limits.hpp"
#include "kilnsight/pipeline/evidence.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

struct Fault {
  Reason reason;
  std::string detail;
};

/// What a frame must be like to be compared with the training images.
struct CaptureLimits {
  /// Whether any training image was grey, and any in colour.
  bool saw_grey = false;
  bool saw_colour = false;
  /// Whether to look for a part on a background, and whether there must be one, and all of it.
  bool find_part = false;
  bool needs_background = false;
  bool needs_whole_part = false;
  /// Whether such lines were usual in training, and so are no sign of damage.
  bool saw_blank_lines = false;
  bool saw_repeated_lines = false;
  double least_area = 0;
  double least_brightness = 0;
  double most_brightness = 1;
  double most_saturated = 1;
  double most_black = 1;
  double least_focus = 0;
  double most_edge_width = 0;
  /// Set where the parts were seen whole.
  std::optional<ShapeLimits> shape;
  /// Set where there were good images.
  std::optional<MakeupLimits> makeup;

  /// Sets the limits well beyond all but the most extreme of these captures.
  void fit(std::span<const features::Capture> captures);

  std::optional<Fault> check(const features::Capture& capture) const;
  /// `origin` is where the inspected area lies in its frame.
  std::optional<Fault> check(const features::FrameIntegrity& integrity, cv::Point origin) const;
  /// Whether all of the part is in view, at the size that training saw.
  bool shows_usual_part(const features::Outline& outline) const;
  /// How a part that was captured well differs from the good ones as a whole, if it does.
  std::optional<Mismatch> mismatch(const features::Capture& capture) const;
};

}  // namespace kilnsight
