#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "kilnsight/pipeline/recipe.hpp"

// OpenCV's own readers print, pass cut files as whole ones, and bring over a hundred libraries with them.
// Each decoder throws InputError with the cause.
namespace kilnsight {

/// An image in a file or in memory. A stream over either spares a second copy of an uncompressed frame.
struct EncodedImage {
  std::FILE* stream = nullptr;
  std::size_t size = 0;
  /// Empty for a file.
  std::string_view bytes;
};

/// Grey or BGR pixels as the file stores them.
struct StoredPage {
  cv::Mat pixels;
  /// The value of white, where the file says that it is less than its samples could hold.
  int white = 0;
  /// As EXIF and TIFF number it; 1 is upright.
  int orientation = 1;
};

StoredPage decode_jpeg(const EncodedImage& image);
StoredPage decode_png(const EncodedImage& image);
StoredPage decode_bmp(const EncodedImage& image);
std::vector<StoredPage> decode_pnm(const EncodedImage& image);
std::vector<StoredPage> decode_tiff(const EncodedImage& image);

/// The alpha channel of a file that has been decoded before, in 8 bits; empty unless it is a PNG that has one.
cv::Mat png_opacity(const std::filesystem::path& file);

/// A decoded page as a frame. Works in the page's own pixels where it can. Throws InputError.
cv::Mat finish_frame(StoredPage page, const CaptureOptions& options);

/// Counts a file's pages against the limits, before their pixels are allocated.
class PixelBudget {
 public:
  void spend(std::uint64_t width, std::uint64_t height);

 private:
  std::uint64_t pixels_ = 0;
  std::size_t pages_ = 0;
};

[[noreturn]] void refuse_damaged(std::string_view format, std::string_view cause);
/// Refuses a file that goes on past its last pixel, at `end`, with more than zeros or a few bytes. In a format without
/// checksums, that is the only sign of a block that came twice.
void require_no_surplus(std::string_view format, const EncodedImage& image, std::size_t end);
/// For a sound file in a form that is not read, such as "a 12-bit JPEG".
[[noreturn]] void refuse_form(std::string_view form);

/// The orientation in a block of EXIF data, which starts at its TIFF header.
int exif_orientation(std::span<const std::uint8_t> exif);

}  // namespace kilnsight
