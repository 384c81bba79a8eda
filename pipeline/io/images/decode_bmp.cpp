#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstring>
#include <opencv2/imgproc.hpp>

#include "io/images/decoders.hpp"

#include "kilnsight/features/large_matrix.hpp"

namespace kilnsight {
namespace {

// stb_image, the usual small reader, has no run lengths and widens grey to colour.
enum BmpCompression { kBmpRgb, kBmpRle8, kBmpRle4, kBmpBitFields, kBmpJpeg, kBmpPng, kBmpAlphaBitFields };

struct BmpHeader {
  std::int64_t file_size = 0;
  std::int64_t palette_at = 0;
  std::int64_t colours = 0;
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
  bool has_run_lengths() const { return compression == kBmpRle8 || compression == kBmpRle4; }
  int row_of(int stored_row) const { return top_down ? stored_row : static_cast<int>(height) - 1 - stored_row; }
};

bool is_known_form(std::int64_t compression, std::int64_t bits) {
  if (compression == kBmpRle8 || compression == kBmpRle4) return bits == (compression == kBmpRle8 ? 8 : 4);
  if (compression == kBmpBitFields || compression == kBmpAlphaBitFields) return bits == 16 || bits == 32;
  return compression == kBmpRgb && (bits == 1 || bits == 4 || bits == 8 || bits == 16 || bits == 24 || bits == 32);
}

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
  BmpHeader header{
      .file_size = field(2, 4), .palette_at = 14 + header_size, .pixels_at = field(10, 4), .os2 = header_size == 12};
  header.width = field(18, header.os2 ? 2 : 4);
  header.top_down = !header.os2 && field(22, 4) < 0;
  header.height = header.os2 ? field(20, 2) : std::abs(field(22, 4));
  header.bits = field(header.os2 ? 24 : 28, 2);
  header.compression = header.os2 ? 0 : field(30, 4);
  header.colours = header.os2 || header.bits > 8 ? 0 : field(46, 4);
  if (header.width < 0 || header_size < 12 || header.pixels_at < header.palette_at || header.colours < 0 ||
      header.colours > 256)
    refuse_damaged("BMP", "an unknown header");

  if (header_size == 16 || (header_size == 64 && header.compression >= kBmpBitFields)) refuse_form("an OS/2 2.x BMP");
  if (header.compression == kBmpJpeg || header.compression == kBmpPng) refuse_form("a BMP that holds a JPEG or PNG");
  if (header.bits == 2 || header.bits == 64) refuse_form(fmt::format("a {}-bit BMP", header.bits));
  if (!is_known_form(header.compression, header.bits)) refuse_damaged("BMP", "an unknown header");

  if (header.compression >= kBmpBitFields) {
    header.masks = {mask(62), mask(58), mask(54)};
  } else {
    header.masks = header.bits == 16 ? std::array{0x1fU, 0x3e0U, 0x7c00U} : std::array{0xffU, 0xff00U, 0xff0000U};
  }
  PixelBudget().spend(header.width, header.height);
  header.pixel_bytes = header.has_run_lengths() ? field(34, 4) : header.row_bytes() * header.height;
  return header;
}

void read_bytes(std::FILE* stream, void* to, std::int64_t count) {
  if (count > 0 && std::fread(to, count, 1, stream) != 1) refuse_damaged("BMP", "rows are missing");
}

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
  for (int y = 0; y < pixels.rows; ++y) {
    read_bytes(stream, stored.data, header.row_bytes());
    stored.convertTo(words, CV_32S);
    for (int x = 0; x < pixels.cols; ++x) {
      for (int channel = 0; channel < 3; ++channel)
        colours(x)[channel] = cvRound((static_cast<std::uint32_t>(words(x)) & header.masks[channel]) * gains[channel]);
    }
    colours.convertTo(pixels.row(header.row_of(y)), pixels.type());
  }
  return pixels;
}

/// The `place`th value of fewer than eight bits, or of eight.
uchar packed_value(const uchar* bytes, int place, int bits) {
  return bytes[place * std::int64_t{bits} / 8] >> (8 - bits - place % 8 * bits % 8) & ((1 << bits) - 1);
}

/// Palette indices, or blue, green and red.
cv::Mat read_plain_rows(const BmpHeader& header, std::FILE* stream) {
  const int bits = static_cast<int>(header.bits);
  cv::Mat pixels = features::large_matrix({static_cast<int>(header.width), static_cast<int>(header.height)},
                                          bits > 8 ? CV_8UC3 : CV_8U);
  std::vector<uchar> stored(header.row_bytes());
  for (int y = 0; y < pixels.rows; ++y) {
    read_bytes(stream, stored.data(), header.row_bytes());
    cv::Mat row = pixels.row(header.row_of(y));
    if (bits == 32) {
      cv::cvtColor(cv::Mat(row.size(), CV_8UC4, stored.data()), row, cv::COLOR_BGRA2BGR);
    } else if (bits >= 8) {
      std::copy_n(stored.data(), row.cols * row.elemSize(), row.data);
    } else {
      for (int x = 0; x < row.cols; ++x) row.data[x] = packed_value(stored.data(), x, bits);
    }
  }
  return pixels;
}

/// Palette indices. Pixels that the file skips have the first colour.
cv::Mat read_run_lengths(const BmpHeader& header, std::FILE* stream) {
  enum Escape { kEndOfRow, kEndOfImage, kSkip };
  const int bits = static_cast<int>(header.bits);
  cv::Mat1b indices = cv::Mat1b::zeros(static_cast<int>(header.height), static_cast<int>(header.width));
  std::array<uchar, 256> code{};
  for (cv::Point at; at.y < indices.rows && at != cv::Point(indices.cols, indices.rows - 1);) {
    read_bytes(stream, code.data(), 2);
    const bool repeats = code[0] > 0;
    const int count = repeats ? code[0] : code[1];
    if (!repeats && count == kEndOfImage) break;
    if (!repeats && count == kEndOfRow) {
      at = {0, at.y + 1};
    } else if (!repeats && count == kSkip) {
      read_bytes(stream, code.data(), 2);
      at = {std::min(at.x + code[0], indices.cols), at.y + code[1]};
    } else {
      if (!repeats) read_bytes(stream, code.data(), (count * bits + 15) / 16 * 2);
      // Some writers also pack the padding of a row.
      if (at.x + count > header.row_bytes() * 8 / bits) refuse_damaged("BMP", "a run is longer than its row");
      for (int k = 0; k < count && at.x + k < indices.cols; ++k)
        indices(header.row_of(at.y), at.x + k) =
            repeats ? packed_value(&code[1], k % (8 / bits), bits) : packed_value(code.data(), k, bits);
      at.x = std::min(at.x + count, indices.cols);
    }
  }
  return indices;
}

/// Grey if the palette is.
cv::Mat in_palette_colours(const cv::Mat& indices, const BmpHeader& header, std::FILE* stream) {
  const int entry_bytes = header.os2 ? 3 : 4;
  const std::int64_t colours = std::min(header.colours > 0 ? header.colours : std::int64_t{1} << header.bits,
                                        (header.pixels_at - header.palette_at) / entry_bytes);
  if (colours == 0) refuse_damaged("BMP", "it has no palette");
  cv::Mat entries = cv::Mat::zeros(256, entry_bytes, CV_8U);
  std::fseek(stream, header.palette_at, SEEK_SET);
  read_bytes(stream, entries.data, colours * entry_bytes);
  const bool grey = cv::norm(entries.colRange(0, 2), entries.colRange(1, 3)) == 0;
  cv::Mat pixels = indices;
  if (!grey) cv::cvtColor(indices, pixels, cv::COLOR_GRAY2BGR);
  cv::LUT(pixels, entries.colRange(0, pixels.channels()).clone().reshape(pixels.channels()), pixels);
  return pixels;
}

}  // namespace

StoredPage decode_bmp(const EncodedImage& image) {
  const BmpHeader header = read_bmp_header(image.stream);
  const std::int64_t end = header.pixels_at + header.pixel_bytes;
  if (end > static_cast<std::int64_t>(image.size)) refuse_damaged("BMP", "rows are missing");
  // A colour profile may follow the pixels, within the size that the header states.
  if (header.pixel_bytes > 0) require_no_surplus("BMP", image, std::max(end, header.file_size));

  std::fseek(image.stream, header.pixels_at, SEEK_SET);
  if (header.bits == 16 || header.masks != std::array{0xffU, 0xff00U, 0xff0000U})
    return {.pixels = read_masked_pixels(header, image.stream)};
  const cv::Mat pixels = (header.has_run_lengths() ? read_run_lengths : read_plain_rows)(header, image.stream);
  return {.pixels = header.bits > 8 ? pixels : in_palette_colours(pixels, header, image.stream)};
}

}  // namespace kilnsight
