#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstring>
#include <opencv2/imgcodecs.hpp>

#include "io/images/decoders.hpp"

namespace kilnsight {
namespace {

enum BmpCompression { kBmpRgb, kBmpRle8, kBmpRle4, kBmpBitFields, kBmpJpeg, kBmpPng, kBmpAlphaBitFields };

struct BmpHeader {
  std::int64_t file_size = 0;
  std::int64_t pixels_at = 0;
  bool os2 = false;
  std::int64_t width = 0;
  std::int64_t height = 0;
  bool top_down = false;
  std::int64_t bits = 0;
  std::int64_t compression = kBmpRgb;
  std::int64_t pixel_bytes = 0;
  /// Of blue, green and red, in a pixel of 16 or 32 bits.
  std::array<std::uint32_t, 3> masks{};

  std::int64_t row_bytes() const { return (width * bits + 31) / 32 * 4; }
};

BmpHeader read_bmp_header(std::FILE* stream) {
  constexpr std::size_t kShortestHeader = 26;
  std::array<std::uint8_t, 66> bytes{};
  if (std::fread(bytes.data(), 1, bytes.size(), stream) < kShortestHeader) refuse_damaged("BMP", "no header");
  const auto field = [&](int offset, int size) {
    std::int32_t value = 0;
    std::memcpy(&value, &bytes.at(offset), size);
    return std::int64_t{value};
  };
  const auto mask = [&](int offset) { return static_cast<std::uint32_t>(field(offset, 4)); };

  const std::int64_t header_size = field(14, 4);
  BmpHeader header{.file_size = field(2, 4), .pixels_at = field(10, 4), .os2 = header_size == 12};
  header.width = field(18, header.os2 ? 2 : 4);
  header.top_down = !header.os2 && field(22, 4) < 0;
  header.height = header.os2 ? field(20, 2) : std::abs(field(22, 4));
  header.bits = field(header.os2 ? 24 : 28, 2);
  header.compression = header.os2 ? 0 : field(30, 4);
  const std::int64_t colours = header.os2 || header.bits > 8 ? 0 : field(46, 4);
  if (header.width < 0 || header.pixels_at < 0 || colours < 0 || colours > 256)
    refuse_damaged("BMP", "an unknown header");

  if (header_size == 16 || (header_size == 64 && header.compression >= kBmpBitFields)) refuse_form("an OS/2 2.x BMP");
  if (header.compression == kBmpJpeg || header.compression == kBmpPng) refuse_form("a BMP that holds a JPEG or PNG");
  if (header.bits == 2 || header.bits == 64) refuse_form(fmt::format("a {}-bit BMP", header.bits));
  if (header.compression < 0 || header.compression > kBmpAlphaBitFields) refuse_damaged("BMP", "an unknown header");

  if (header.compression >= kBmpBitFields) {
    header.masks = {mask(62), mask(58), mask(54)};
  } else {
    header.masks = header.bits == 16 ? std::array{0x1fU, 0x3e0U, 0x7c00U} : std::array{0xffU, 0xff00U, 0xff0000U};
  }
  PixelBudget().spend(header.width, header.height);
  const bool run_lengths = header.compression == kBmpRle8 || header.compression == kBmpRle4;
  header.pixel_bytes = run_lengths ? field(34, 4) : header.row_bytes() * header.height;
  return header;
}

/// OpenCV takes no notice of the masks of a 32-bit file, and finds those of a 16-bit one only in the oldest header.
cv::Mat read_masked_pixels(const BmpHeader& header, std::FILE* stream) {
  const bool deep = std::ranges::any_of(header.masks, [](std::uint32_t mask) { return std::popcount(mask) > 8; });
  cv::Mat pixels(static_cast<int>(header.height), static_cast<int>(header.width), deep ? CV_16UC3 : CV_8UC3);
  std::array<double, 3> gains{};
  for (int channel = 0; channel < 3; ++channel) {
    if (header.masks.at(channel) == 0) refuse_form("a BMP that lacks a colour");
    gains.at(channel) = (deep ? 65535.0 : 255.0) / header.masks.at(channel);
  }

  cv::Mat stored(1, static_cast<int>(header.row_bytes() * 8 / header.bits), header.bits == 16 ? CV_16U : CV_32S);
  cv::Mat1i words;
  cv::Mat3i colours(1, pixels.cols);
  std::fseek(stream, header.pixels_at, SEEK_SET);
  for (int y = 0; y < pixels.rows; ++y) {
    if (std::fread(stored.data, header.row_bytes(), 1, stream) != 1) refuse_damaged("BMP", "rows are missing");
    stored.convertTo(words, CV_32S);
    for (int x = 0; x < pixels.cols; ++x) {
      for (int channel = 0; channel < 3; ++channel)
        colours(x)[channel] = cvRound((static_cast<std::uint32_t>(words(x)) & header.masks[channel]) * gains[channel]);
    }
    colours.convertTo(pixels.row(header.top_down ? y : pixels.rows - 1 - y), pixels.type());
  }
  return pixels;
}

}  // namespace

StoredPage decode_bmp(const EncodedImage& image) {
  // OpenCV prints when a bitmap ends early, and has limits of its own, so the header is checked first.
  const BmpHeader header = read_bmp_header(image.stream);
  const std::int64_t end = header.pixels_at + header.pixel_bytes;
  if (end > static_cast<std::int64_t>(image.size)) refuse_damaged("BMP", "rows are missing");
  // A colour profile may follow the pixels, within the size that the header states.
  if (header.pixel_bytes > 0) require_no_surplus("BMP", image, std::max(end, header.file_size));

  const bool plain_bytes =
      header.masks == std::array{0xffU, 0xff00U, 0xff0000U} && header.compression != kBmpAlphaBitFields;
  if (header.bits == 16 || (header.bits == 32 && !plain_bytes))
    return {.pixels = read_masked_pixels(header, image.stream)};

  // OpenCV takes every OS/2 file for grey.
  const int mode = header.os2 ? cv::IMREAD_COLOR : cv::IMREAD_ANYCOLOR;
  StoredPage page;
  try {
    page.pixels =
        image.file.empty()
            ? cv::imdecode({reinterpret_cast<const uchar*>(image.bytes.data()), static_cast<int>(image.size)}, mode)
            : cv::imread(image.file.string(), mode);
  } catch (const cv::Exception& error) {
    refuse_damaged("BMP", error.err);
  }
  if (page.pixels.empty()) refuse_damaged("BMP", "it cannot be decoded");
  return page;
}

}  // namespace kilnsight
