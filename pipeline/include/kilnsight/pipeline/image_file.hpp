#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string_view>
#include <vector>

#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// Every page of an image file as a frame: upright, without alpha, and grey if its channels are equal.
/// Throws InputError, with the cause, for data that is empty, cut short, not an image or past a limit.
std::vector<cv::Mat> decode_frames(std::string_view bytes, const CaptureOptions& options);

/// The same for a file; errors name it.
std::vector<cv::Mat> read_frames(const std::filesystem::path& file, const CaptureOptions& options);

/// Pixels already in memory as a frame, by the same rules. Throws InputError.
cv::Mat to_frame(const cv::Mat& pixels, const CaptureOptions& options);

}  // namespace kilnsight
