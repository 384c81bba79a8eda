#pragma once

#include <optional>
#include <vector>

#include "kilnsight/features/print.hpp"
#include "kilnsight/pipeline/evidence.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// The face that a tile shows.
struct PrintMatch {
  /// From 1.
  int face = 0;
  features::Registration registration;
  /// The face's colour, less that of the average face.
  features::Lab tint;
  features::Blotches blotches{};
};

/// What is known of a frame and its part as a whole.
struct Observation {
  /// The whole frame, and where the inspected area starts in it.
  cv::Size size;
  cv::Point origin;
  bool colour = false;
  features::Capture capture;
  features::FrameIntegrity integrity;
  /// In millimetres with a calibrated camera, and otherwise in pixels.
  std::optional<features::Gauging> gauging;
  /// The recipe's nominal length and width in that unit, and whether it names calibres.
  std::optional<cv::Size2d> nominal;
  bool has_calibres = false;
  /// Whether the product has faces, and which of them this is.
  bool printed = false;
  std::optional<PrintMatch> print;
  /// Empty until the texture has been measured. The second is measured only to tell shades apart.
  std::vector<float> signature;
  std::vector<float> texture;

  /// Between which a print may lie: a rectangular part's, or those of a frame that is all surface.
  std::optional<features::Corners> corners() const;
  features::Lab lab() const { return features::to_lab(capture.histogram.mean); }
  features::Lab tint() const { return print ? print->tint : features::Lab(); }
};

/// A frame that the recipe's camera file or white patch cannot be applied to.
struct CaptureFault : InputError {
  CaptureFault(Reason why, const std::string& message) : InputError(message), reason(why) {}
  Reason reason;
};

/// The mean blue, green and red of the recipe's white patch. Throws CaptureFault if it is clipped or out of the frame.
cv::Vec3f white_patch_colour(const cv::Mat& frame, const CaptureOptions& options);

/// The frame under the light that the model knows: after the flat field, the white patch and the gains.
/// Throws CaptureFault.
cv::Mat evenly_lit(const cv::Mat& frame, const CaptureOptions& options);

/// Looks at the inspected `area` of a frame, for all but its print and its texture. Damage is looked for in the frame
/// as it `came`, and all else in the `lit` one.
Observation observe(const cv::Mat& came, const cv::Mat& lit, cv::Rect area, const Recipe& recipe, bool find_part);

/// Null without a camera that was calibrated with a chessboard.
inline const features::CameraGeometry* geometry_of(const CaptureOptions& options) {
  return options.camera && options.camera->geometry ? &*options.camera->geometry : nullptr;
}

/// The record's units for one of a gauging's.
double gauging_scale(const CaptureOptions& options);

}  // namespace kilnsight
