// Rotation-invariant uniform local binary patterns (Ojala et al.), of eight neighbours at two radii.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "descriptors/global/image_stage.hpp"

namespace kilnsight::features {
namespace {

constexpr std::array kLbpRadii = {1, 3};
constexpr int kLbpNeighbours = 8;
constexpr size_t kLbpCodes = 1 << kLbpNeighbours;

/// By the number of neighbours that are at least as bright as the centre; the last is every other pattern.
constexpr std::array kLbpPatterns = {"bright spots",       "ends of bright lines", "sharp bright corners",
                                     "bright corners",     "straight edges",       "dark corners",
                                     "sharp dark corners", "ends of dark lines",   "dark spots or flat surface",
                                     "irregular grain"};

/// A kernel that gives a neighbour, interpolated, less the centre. Its weights are whole numbers, small enough for
/// float sums of 8-bit pixels to be exact, so that a flat area gives exactly 0 with any instruction set.
cv::Mat1f lbp_kernel(int radius, int neighbour) {
  constexpr double kWeightSum = 1 << 16;
  const double angle = 2 * std::numbers::pi * neighbour / kLbpNeighbours;
  const cv::Point2d position(radius + radius * std::cos(angle), radius - radius * std::sin(angle));
  const auto nearness = [](double distance) { return std::max(0.0, 1 - std::abs(distance)); };
  cv::Mat1f kernel(2 * radius + 1, 2 * radius + 1);
  for (int y = 0; y < kernel.rows; ++y) {
    for (int x = 0; x < kernel.cols; ++x) {
      kernel(y, x) = std::round(kWeightSum * nearness(x - position.x) * nearness(y - position.y));
    }
  }
  kernel(radius, radius) -= cv::sum(kernel)[0];
  return kernel;
}

void count_lbp_codes(const ImageBand& band, int radius, std::span<int64_t> counts) {
  const cv::Size size(band.grey.cols - 2 * radius, std::min(band.own_rows, band.grey.rows - 2 * radius));
  if (size.empty()) return;
  // The filter reads the real pixels around this view.
  const cv::Mat centres = band.grey(cv::Rect({radius, radius}, size));
  cv::Mat codes = cv::Mat::zeros(size, CV_8U);
  cv::Mat difference;
  cv::Mat bit;
  for (int neighbour = 0; neighbour < kLbpNeighbours; ++neighbour) {
    // Saturating to 16 bits keeps the sign.
    cv::filter2D(centres, difference, CV_16S, lbp_kernel(radius, neighbour));
    cv::compare(difference, 0, bit, cv::CMP_GE);
    bit &= 1 << neighbour;
    codes |= bit;
  }
  for (const uint8_t code : std::span(codes.ptr(), codes.total())) ++counts[code];
}

void tally_lbp(const ImageBand& band, std::span<int64_t> tallies) {
  for (size_t k = 0; k < kLbpRadii.size(); ++k) {
    count_lbp_codes(band, kLbpRadii[k], tallies.subspan(k * kLbpCodes, kLbpCodes));
  }
}

size_t lbp_pattern(uint8_t code) {
  const int changes = std::popcount(static_cast<uint8_t>(code ^ std::rotl(code, 1)));
  return changes <= 2 ? std::popcount(code) : kLbpPatterns.size() - 1;
}

std::vector<float> summarise_lbp(std::span<const int64_t> tallies) {
  std::vector<float> values;
  for (; !tallies.empty(); tallies = tallies.subspan(kLbpCodes)) {
    std::array<double, kLbpPatterns.size()> counts{};
    for (size_t code = 0; code < kLbpCodes; ++code) counts[lbp_pattern(code)] += tallies[code];
    const double pixels = std::max(1.0, std::accumulate(counts.begin(), counts.end(), 0.0));
    for (const double count : counts) values.push_back(count / pixels);
  }
  return values;
}

}  // namespace

ImageStage lbp_stage() {
  ImageStage stage{.name = "lbp",
                   .version = 1,
                   .tally_count = kLbpRadii.size() * kLbpCodes,
                   .tally = tally_lbp,
                   .summarise = summarise_lbp};
  for (const int radius : kLbpRadii) {
    for (size_t pattern = 0; pattern < kLbpPatterns.size(); ++pattern) {
      stage.labels.push_back({fmt::format("lbp_{}_{}px", pattern, radius),
                              fmt::format("share of {}, within {} px", kLbpPatterns[pattern], radius)});
    }
  }
  return stage;
}

}  // namespace kilnsight::features
