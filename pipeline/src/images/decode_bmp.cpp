#include <array>
#include <opencv2/imgcodecs.hpp>

#include "images/decoders.hpp"

namespace kilnsight {
namespace {

/// OpenCV prints when a bitmap ends early, and has limits of its own, so the header is checked first.
void check_bmp_header(const EncodedImage& image) {
  std::array<std::uint8_t, 54> header{};
  if (std::fread(header.data(), 1, header.size(), image.stream) != header.size()) refuse_damaged("BMP", "no header");
  const auto field = [&](int offset, int size) {
    std::uint32_t value = 0;
    for (int i = 0; i < size; ++i) value |= std::uint32_t{header.at(offset + i)} << (8 * i);
    return std::int64_t{static_cast<std::int32_t>(value)};
  };
  const std::int64_t start = field(10, 4);
  const bool os2 = field(14, 4) == 12;
  const std::int64_t width = os2 ? field(18, 2) : field(18, 4);
  const std::int64_t height = os2 ? field(20, 2) : std::abs(field(22, 4));
  const std::int64_t bits = field(os2 ? 24 : 28, 2);
  const std::int64_t compression = os2 ? 0 : field(30, 4);
  const std::int64_t colours = os2 || bits > 8 ? 0 : field(46, 4);
  if (width < 0 || compression < 0 || compression > 3 || colours < 0 || colours > 256) {
    refuse_damaged("BMP", "an unknown header");
  }
  PixelBudget().spend(width, height);
  const bool run_lengths = compression == 1 || compression == 2;
  const std::int64_t size = run_lengths ? field(34, 4) : (width * bits + 31) / 32 * 4 * height;
  if (start < 0 || start + size > static_cast<std::int64_t>(image.size)) refuse_damaged("BMP", "rows are missing");
}

}  // namespace

StoredPage decode_bmp(const EncodedImage& image) {
  check_bmp_header(image);
  StoredPage page;
  try {
    page.pixels = image.file.empty()
                      ? cv::imdecode({reinterpret_cast<const uchar*>(image.bytes.data()), static_cast<int>(image.size)},
                                     cv::IMREAD_ANYCOLOR)
                      : cv::imread(image.file.string(), cv::IMREAD_ANYCOLOR);
  } catch (const cv::Exception& error) {
    refuse_damaged("BMP", error.err);
  }
  if (page.pixels.empty()) refuse_damaged("BMP", "it cannot be decoded");
  return page;
}

}  // namespace kilnsight
