// Gabor energy in four directions. One small filter bank, applied on a lattice to each level of a pyramid, stands for
// wide filters at every pixel.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "descriptors/global/image_stage.hpp"

namespace kilnsight::features {
namespace {

constexpr int kGaborLevels = 4;
constexpr int kGaborWavelength = 4;
constexpr double kGaborSigma = 2;
constexpr int kGaborSide = 8;
constexpr int kGaborStride = kGaborSide / 2;
static_assert((kGaborSide - kGaborStride) << (kGaborLevels - 1) <= ImageBand::kMargin);

/// The direction in which brightness varies, anticlockwise from the x axis, and the stripes that this makes.
constexpr std::array<std::pair<int, const char*>, 4> kGaborDirections = {
    {{0, "vertical"}, {45, "falling diagonal"}, {90, "horizontal"}, {135, "rising diagonal"}}};
/// Each level tallies the power in each direction, then its number of windows.
constexpr size_t kGaborTallies = kGaborDirections.size() + 1;

// Fixed-point scales, chosen so that a response fits 32 bits and a frame's summed power 64.
constexpr int kGaborPixelScale = 1 << 6;
constexpr int kGaborWeightScale = 1 << 15;
constexpr int kGaborResponseDivisor = 1 << 11;

using GaborWindow = std::array<int16_t, size_t{kGaborSide} * kGaborSide>;

struct GaborFilter {
  GaborWindow even;
  GaborWindow odd;
};

GaborFilter make_gabor_filter(int degrees) {
  const double angle = degrees * std::numbers::pi / 180;
  std::array<double, GaborWindow().size()> envelope{};
  std::array<std::complex<double>, GaborWindow().size()> wave{};
  double envelope_sum = 0;
  std::complex<double> wave_sum = 0;
  for (size_t k = 0; k < wave.size(); ++k) {
    const auto [row, column] = std::div(static_cast<int>(k), kGaborSide);
    const double x = column - (kGaborSide - 1) / 2.0;
    const double y = (kGaborSide - 1) / 2.0 - row;
    envelope[k] = std::exp(-(x * x + y * y) / (2 * kGaborSigma * kGaborSigma));
    wave[k] = std::polar(1.0, 2 * std::numbers::pi * (x * std::cos(angle) + y * std::sin(angle)) / kGaborWavelength);
    envelope_sum += envelope[k];
    wave_sum += envelope[k] * wave[k];
  }
  GaborFilter filter{};
  for (size_t k = 0; k < wave.size(); ++k) {
    const auto weight = (wave[k] - wave_sum / envelope_sum) * (kGaborWeightScale * envelope[k] / envelope_sum);
    filter.even[k] = cvRound(weight.real());
    filter.odd[k] = cvRound(weight.imag());
  }
  // Rounding must not leave a response to plain brightness. The odd weights cancel by symmetry.
  filter.even[0] -= cv::sum(filter.even)[0];
  return filter;
}

int64_t gabor_power(const GaborWindow& window, const GaborWindow& weights) {
  int32_t sum = 0;
  for (size_t k = 0; k < window.size(); ++k) sum += window[k] * weights[k];
  const int64_t response = sum / kGaborResponseDivisor;
  return response * response;
}

void tally_gabor_level(const cv::Mat& level, int own_rows, std::span<int64_t> tallies) {
  static const auto bank = [] {
    std::array<GaborFilter, kGaborDirections.size()> filters{};
    for (size_t k = 0; k < filters.size(); ++k) filters[k] = make_gabor_filter(kGaborDirections[k].first);
    return filters;
  }();
  GaborWindow window{};
  for (int y = 0; y < own_rows && y + kGaborSide <= level.rows; y += kGaborStride) {
    for (int x = 0; x + kGaborSide <= level.cols; x += kGaborStride) {
      for (int row = 0; row < kGaborSide; ++row) {
        std::copy_n(level.ptr<int16_t>(y + row, x), kGaborSide, &window[row * kGaborSide]);
      }
      for (size_t k = 0; k < bank.size(); ++k) {
        tallies[k] += gabor_power(window, bank[k].even) + gabor_power(window, bank[k].odd);
      }
      ++tallies.back();
    }
  }
}

void tally_gabor(const ImageBand& band, std::span<int64_t> tallies) {
  cv::Mat level;
  band.grey.convertTo(level, CV_16S, kGaborPixelScale);
  for (int k = 0; k < kGaborLevels; ++k) {
    if (k > 0) cv::pyrDown(level, level);
    tally_gabor_level(level, band.own_rows >> k, tallies.subspan(k * kGaborTallies, kGaborTallies));
  }
}

/// Root-mean-square amplitudes, as shares of white. A wave of amplitude A gives a response of A / 2.
std::vector<float> summarise_gabor(std::span<const int64_t> tallies) {
  constexpr double kResponseOfWhite = 255.0 * kGaborPixelScale * kGaborWeightScale / kGaborResponseDivisor / 2;
  std::vector<float> values;
  for (; !tallies.empty(); tallies = tallies.subspan(kGaborTallies)) {
    const double windows = std::max<int64_t>(1, tallies[kGaborTallies - 1]);
    for (const int64_t power : tallies.first(kGaborDirections.size())) {
      values.push_back(std::sqrt(power / windows) / kResponseOfWhite);
    }
  }
  return values;
}

}  // namespace

ImageStage gabor_stage() {
  ImageStage stage{.name = "gabor",
                   .version = 1,
                   .tally_count = kGaborLevels * kGaborTallies,
                   .tally = tally_gabor,
                   .summarise = summarise_gabor};
  for (int level = 0; level < kGaborLevels; ++level) {
    const int wavelength = kGaborWavelength << level;
    for (const auto& [degrees, stripes] : kGaborDirections) {
      stage.labels.push_back({fmt::format("gabor_{}deg_{}px", degrees, wavelength),
                              fmt::format("strength of {} stripes about {} px apart", stripes, wavelength)});
    }
  }
  return stage;
}

}  // namespace kilnsight::features
