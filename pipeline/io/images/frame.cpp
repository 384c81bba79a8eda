#include <fmt/core.h>

#include <bit>
#include <opencv2/imgproc.hpp>

#include "io/images/decoders.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

/// Stops at the first row with a pixel that fails, which in most images is the first row.
template <class Pixel, class Test>
bool every_pixel(const cv::Mat& pixels, Test passes) {
  for (int y = 0; y < pixels.rows; ++y) {
    if (!std::ranges::all_of(std::span(pixels.ptr<Pixel>(y), pixels.cols), passes)) return false;
  }
  return true;
}

bool channels_are_equal(const cv::Mat& bgr) {
  const auto is_grey = [](const auto& pixel) { return pixel[0] == pixel[1] && pixel[1] == pixel[2]; };
  return bgr.depth() == CV_8U ? every_pixel<cv::Vec3b>(bgr, is_grey) : every_pixel<cv::Vec3w>(bgr, is_grey);
}

constexpr int kWidening = 65535 / 255;

bool is_widened_from_8_bits(const cv::Mat& pixels) {
  return every_pixel<std::uint16_t>(pixels.reshape(1), [](std::uint16_t value) { return value % kWidening == 0; });
}

/// The value of white in a 16-bit frame whose file does not state it.
///
/// Nothing in the pixels tells 12-bit data from a 16-bit frame shot with the lamp off. A guess would brighten the
/// dark frame into an acceptable one, so the recipe has to say.
int white_of_16_bits(const cv::Mat& pixels, std::optional<int> bit_depth) {
  if (bit_depth == 16) return UINT16_MAX;
  double highest = 0;
  cv::minMaxIdx(pixels.reshape(1), nullptr, &highest);
  const auto peak = static_cast<unsigned>(highest);
  if (bit_depth) {
    const int white = (1 << *bit_depth) - 1;
    if (highest <= white) return white;
    throw InputError(fmt::format(
        "values reach {}, but capture.bit_depth says {} bits (0 to {}); if the camera shifts its bits to the top, set "
        "capture.bit_depth to 16",
        peak, *bit_depth, white));
  }
  constexpr unsigned kWhite12 = 4095;
  constexpr unsigned kWhite14 = 16383;
  if (peak == 0 || (peak > kWhite12 && peak != kWhite14)) return UINT16_MAX;
  const int bits = std::max(8, static_cast<int>(std::bit_width(peak) + 1) / 2 * 2);
  throw InputError(
      fmt::format("values reach only {} of 65535, so this is {}-bit data in a 16-bit image, or a very dark frame; set "
                  "capture.bit_depth to the camera's bit depth, or to 16 if white is 65535",
                  peak, bits));
}

/// Scales white to 255 or 65535, in the same memory only if that is `ours`.
cv::Mat at_full_scale(const StoredPage& page, std::optional<int> bit_depth, bool ours) {
  const cv::Mat& pixels = page.pixels;
  const int full = pixels.depth() == CV_8U ? UINT8_MAX : UINT16_MAX;
  int white = page.white > 0 ? page.white : full;
  cv::Mat scaled;
  if (white == UINT16_MAX) {
    if (bit_depth.value_or(16) == 16 && is_widened_from_8_bits(pixels)) {
      pixels.convertTo(scaled, CV_8U, 1.0 / kWidening);
      return scaled;
    }
    white = white_of_16_bits(pixels, bit_depth);
  }
  if (white == full) return pixels;
  if (ours) scaled = pixels;
  pixels.convertTo(scaled, -1, static_cast<double>(full) / white);
  return scaled;
}

cv::Mat demosaiced(const cv::Mat& mosaic, Bayer bayer) {
  if (bayer == Bayer::none || mosaic.channels() != 1) return mosaic;
  if (std::min(mosaic.rows, mosaic.cols) < 3) throw InputError("the image is too small to be a Bayer mosaic");
  // OpenCV's two-letter names start at the second row's second pixel; only these mean what they say.
  static const std::map<Bayer, int> conversions = {{Bayer::rggb, cv::COLOR_BayerRGGB2BGR},
                                                   {Bayer::bggr, cv::COLOR_BayerBGGR2BGR},
                                                   {Bayer::grbg, cv::COLOR_BayerGRBG2BGR},
                                                   {Bayer::gbrg, cv::COLOR_BayerGBRG2BGR}};
  cv::Mat colour;
  cv::cvtColor(mosaic, colour, conversions.at(bayer));
  return colour;
}

cv::Mat standard_frame(StoredPage page, const CaptureOptions& options, bool ours) {
  if (page.pixels.channels() == 3 && channels_are_equal(page.pixels)) cv::extractChannel(page.pixels, page.pixels, 0);
  return demosaiced(at_full_scale(page, options.bit_depth, ours), options.bayer);
}

/// EXIF's orientations 5 to 8 are 1 to 4 after a transposition.
void turn_upright(cv::Mat& pixels, int orientation) {
  if (orientation < 1 || orientation > 8) return;
  if (orientation > 4) cv::transpose(pixels, pixels);
  constexpr int kLeftRight = 1;
  constexpr int kBothWays = -1;
  constexpr int kUpDown = 0;
  if (orientation % 4 == 2) cv::flip(pixels, pixels, kLeftRight);
  if (orientation % 4 == 3) cv::flip(pixels, pixels, kBothWays);
  if (orientation % 4 == 0) cv::flip(pixels, pixels, kUpDown);
}

}  // namespace

cv::Mat finish_frame(StoredPage page, const CaptureOptions& options) {
  const int orientation = page.orientation;
  cv::Mat frame = standard_frame(std::move(page), options, /*ours=*/true);
  turn_upright(frame, orientation);
  return frame;
}

cv::Mat to_frame(const cv::Mat& pixels, const CaptureOptions& options) {
  if (pixels.empty()) throw InputError("the image has no pixels");
  if (pixels.dims != 2 || pixels.channels() > 4 || (pixels.depth() != CV_8U && pixels.depth() != CV_16U)) {
    throw InputError(fmt::format("the pixels are {} in {} dimensions; give grey, BGR or BGRA of 8 or 16 unsigned bits",
                                 cv::typeToString(pixels.type()), pixels.dims));
  }
  PixelBudget().spend(pixels.cols, pixels.rows);
  StoredPage page;
  if (pixels.channels() == 2) {
    cv::extractChannel(pixels, page.pixels, 0);
  } else if (pixels.channels() == 4) {
    cv::cvtColor(pixels, page.pixels, cv::COLOR_BGRA2BGR);
  } else {
    page.pixels = pixels;
  }
  return standard_frame(std::move(page), options, /*ours=*/false);
}

cv::Rect region_of(cv::Size frame, const CaptureOptions& options) {
  const cv::Rect whole({}, frame);
  const cv::Rect region = options.region.value_or(whole);
  if ((region & whole) == region) return region;
  throw InputError(fmt::format("capture.region does not fit in an image of {} x {} pixels", frame.width, frame.height));
}

cv::Rect inspected_area(cv::Size frame, const CaptureOptions& options) {
  constexpr int kLeastSide = 16;
  const cv::Rect area = region_of(frame, options);
  if (std::min(area.width, area.height) < kLeastSide) {
    throw InputError(fmt::format("{} x {} pixels is too small to inspect; the least is {} a side", area.width,
                                 area.height, kLeastSide));
  }
  return area;
}

}  // namespace kilnsight
