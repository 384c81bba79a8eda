#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>

namespace kilnsight::station {

struct CameraFrame {
  /// Grey or BGR, with white at 255 or 65535. If it is empty, `failure` says why.
  cv::Mat pixels;
  std::string failure;
  /// Frames that the camera numbered since the one before, and that never came.
  std::uint64_t skipped = 0;
};

/// How a camera lays out its pixels.
class PixelFormat {
 public:
  /// By its GenICam name, such as "BayerRG12". Throws InputError for one that is not read.
  explicit PixelFormat(const std::string& name);

  /// In memory of its own. `padding` is in bytes after each row. Throws InputError if there are too few bytes.
  cv::Mat read(std::span<const std::uint8_t> bytes, cv::Size size, int padding) const;

 private:
  std::string layout_;
  int bits_ = 8;
};

/// GigE Vision's ids wrap from 65535 to 1. Any other step back counts as one frame lost.
std::uint64_t frames_between(std::uint64_t earlier_id, std::uint64_t id);

}  // namespace kilnsight::station
