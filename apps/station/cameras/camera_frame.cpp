#include "station/cameras/camera_frame.hpp"

#include <re2/re2.h>

#include <opencv2/imgproc.hpp>

#include "base/text.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/features/large_matrix.hpp"

namespace kilnsight::station {

PixelFormat::PixelFormat(const std::string& name) {
  // Old cameras call RGB8 "RGB8Packed". Of one channel, "Packed" and "p" mean that pixels share bytes.
  static const RE2 one_channel("(Mono|Bayer(?:RG|BG|GR|GB))(8|10|12|14|16)");
  static const RE2 three_channels("(RGB|BGR)(8|10|12|14|16)(?:Packed)?");
  if (!RE2::FullMatch(name, one_channel, &layout_, &bits_) && !RE2::FullMatch(name, three_channels, &layout_, &bits_)) {
    throw InputError("the pixel format " + in_quotes(name) +
                     " is not read; set the feature PixelFormat to an unpacked one, such as Mono8, BayerRG12 or RGB8");
  }
}

cv::Mat PixelFormat::read(std::span<const std::uint8_t> bytes, cv::Size size, int padding) const {
  static const std::map<std::string, Bayer> kMosaics = {
      {"BayerRG", Bayer::rggb}, {"BayerBG", Bayer::bggr}, {"BayerGR", Bayer::grbg}, {"BayerGB", Bayer::gbrg}};
  const int type = CV_MAKETYPE(bits_ == 8 ? CV_8U : CV_16U, layout_ == "RGB" || layout_ == "BGR" ? 3 : 1);
  const std::size_t row = static_cast<std::size_t>(size.width) * CV_ELEM_SIZE(type);
  if (size.empty() || padding < 0 || bytes.size() + padding < (row + padding) * size.height)
    throw InputError("the camera sent fewer bytes than its frame has");
  cv::Mat pixels = features::large_matrix(size, type);
  for (int y = 0; y < size.height; ++y) std::copy_n(&bytes[y * (row + padding)], row, pixels.ptr(y));
  if (layout_ == "RGB") cv::cvtColor(pixels, pixels, cv::COLOR_RGB2BGR);
  return to_frame(pixels,
                  {.bit_depth = bits_, .bayer = kMosaics.contains(layout_) ? kMosaics.at(layout_) : Bayer::none});
}

std::uint64_t frames_between(std::uint64_t earlier_id, std::uint64_t id) {
  constexpr std::uint64_t kLastShortId = 65535;
  if (id > earlier_id) return id - earlier_id - 1;
  const bool wrapped = earlier_id <= kLastShortId && earlier_id - id > kLastShortId / 2 && id > 0;
  return wrapped ? kLastShortId - earlier_id + id - 1 : 1;
}

}  // namespace kilnsight::station
