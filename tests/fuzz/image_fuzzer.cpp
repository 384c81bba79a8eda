// Any bytes are refused with InputError, or give at least one frame, all grey or BGR of 8 or 16 bits.
#include <cstdint>
#include <cstdlib>

#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  const std::vector<cv::Mat> frames = kilnsight::decode_frames({reinterpret_cast<const char*>(data), size}, {});
  if (frames.empty()) std::abort();
  for (const cv::Mat& frame : frames) {
    const int type = frame.type();
    if (frame.empty() || (type != CV_8UC1 && type != CV_8UC3 && type != CV_16UC1 && type != CV_16UC3)) std::abort();
  }
  return 0;
} catch (const kilnsight::InputError&) {
  return 0;
}
