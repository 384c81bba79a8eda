#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

/// Of one file, all pages together.
inline constexpr std::size_t kMaxImagePixels = 160'000'000;
inline constexpr std::size_t kMaxImageBytes = 1024 * kMebibyte;
inline constexpr std::size_t kMaxImagePages = 256;

/// Every page of an image file as a frame: upright, without alpha, and grey if its channels are equal.
/// Throws InputError, with the cause, for data that is empty, cut short, not an image or past a limit.
std::vector<cv::Mat> decode_frames(std::string_view bytes, const CaptureOptions& options);

/// The same for a file; errors name it.
std::vector<cv::Mat> read_frames(const std::filesystem::path& file, const CaptureOptions& options);

/// Pixels already in memory as a frame, by the same rules. Not for frames, which must not be scaled twice.
/// Throws InputError.
cv::Mat to_frame(const cv::Mat& pixels, const CaptureOptions& options);

/// `options.region`, or else the whole frame. Throws InputError if the frame does not hold it.
cv::Rect region_of(cv::Size frame, const CaptureOptions& options);

/// The same, but it also throws if that is too small to judge.
cv::Rect inspected_area(cv::Size frame, const CaptureOptions& options);

/// Also true of formats that cannot be decoded: such a file gets a record that says so.
bool has_image_extension(std::string_view name);

/// Whether a file in a folder counts as an image: by its extension or, if that is unknown, by its first bytes.
/// Hidden files and sidecars do not.
bool is_image_file(const std::filesystem::path& file);

}  // namespace kilnsight
