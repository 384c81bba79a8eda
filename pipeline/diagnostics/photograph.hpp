#pragma once

#include <opencv2/core.hpp>
#include <string>

#include "kilnsight/features/size.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

struct Photograph {
  std::string name;
  cv::Size size;
  features::Capture capture;
  std::string mosaic_advice;
  /// In millimetres if the camera is calibrated, and otherwise in pixels.
  std::optional<features::Gauging> gauging;
  bool calibrated = false;
};

/// What to set if the frame is a raw Bayer mosaic; otherwise empty. The frame may be a region of a larger one.
std::string advice_on_mosaic(const cv::Mat& frame);

/// `frame` is the options' region.
Photograph measure_photograph(const std::string& name, const cv::Mat& frame, const CaptureOptions& options);

/// What to change about the camera or the light, in a sentence each.
std::vector<std::string> advice_on(const Photograph& photograph);

/// Its measures, and any advice, on one line.
std::string photograph_in_words(const Photograph& photograph);

/// The frame with its outline and clipped pixels, beside an enlarged detail and those words.
cv::Mat check_picture(const cv::Mat& frame, const Photograph& photograph);

}  // namespace kilnsight
