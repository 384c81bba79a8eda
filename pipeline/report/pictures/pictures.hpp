#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

#include "kilnsight/pipeline/inspector.hpp"

// Pictures for people. Nothing here feeds a verdict.
namespace kilnsight {

/// A frame in 8 bits, shrunk if its longer side is over `longest_side`.
cv::Mat viewable(const cv::Mat& frame, int longest_side);

/// The heat map as a BGRA picture of the whole frame, to be stretched over it: clear where the surface looks good,
/// then amber, then red. Shrinking keeps the hottest cell. Empty if the evidence has no cell scores.
cv::Mat heat_overlay(const Inspector& inspector, const Evidence& evidence, int longest_side);

/// The area of a frame that a close-up of `box` shows: a square around it, as far as the frame allows.
cv::Rect close_up_area(cv::Rect box, cv::Size frame);

/// That area in 8 bits, enlarged or shrunk so that its longer side is `side`.
cv::Mat close_up(const cv::Mat& frame, cv::Rect box, int side);

/// A data: URI for an <img>: PNG if the picture is small or has transparency, and JPEG otherwise. Empty for no picture.
std::string data_uri(const cv::Mat& picture);

}  // namespace kilnsight
