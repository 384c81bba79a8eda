#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

namespace kilnsight {

/// The file of a grey or BGR picture of 8 bits; `quality` is from 1 to 100. Throws std::runtime_error.
std::string encode_jpeg(const cv::Mat& picture, int quality = 85);

/// The same without loss, and also for BGRA and for 16 bits.
std::string encode_png(const cv::Mat& picture);

/// The same less any alpha, in a quarter of the time. It is packed with Zstandard, which not every viewer reads.
std::string encode_tiff(const cv::Mat& picture);

}  // namespace kilnsight
