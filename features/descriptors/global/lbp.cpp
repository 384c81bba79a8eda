// Rotation-invariant uniform local binary patterns (Ojala et al.), of eight neighbours at two radii.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <opencv2/core.hpp>

#include "descriptors/global/image_stage.hpp"
#include "descriptors/texture/kernels.hpp"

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

/// A filter that gives a neighbour, interpolated, less the centre. Its weights are whole numbers, small enough for
/// float sums of 8-bit pixels to be exact, so that a flat area gives exactly 0 with any instruction set.
std::vector<kernels::Tap> lbp_filter(int radius, int neighbour) {
  constexpr double kWeightSum = 1 << 16;
  const double angle = 2 * std::numbers::pi * neighbour / kLbpNeighbours;
  const cv::Point2d position(radius * std::cos(angle), -radius * std::sin(angle));
  const auto nearness = [](double distance) { return std::max(0.0, 1 - std::abs(distance)); };
  std::vector<kernels::Tap> taps(1);
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const auto weight =
          static_cast<float>(std::round(kWeightSum * nearness(x - position.x) * nearness(y - position.y)));
      if (weight == 0 || (x == 0 && y == 0)) continue;
      taps.push_back({x, y, weight});
      taps.front().weight -= weight;
    }
  }
  return taps;
}

void count_lbp_codes(const cv::Mat1f& grey, cv::Size size, int radius, std::span<int64_t> counts) {
  std::array<std::vector<kernels::Tap>, kLbpNeighbours> filters;
  for (int neighbour = 0; neighbour < kLbpNeighbours; ++neighbour)
    filters.at(neighbour) = lbp_filter(radius, neighbour);
  std::vector<const float*> rows(grey.rows);
  for (int y = 0; y < grey.rows; ++y) rows[y] = grey[y];
  std::vector<std::uint8_t> codes(grey.cols);
  for (int y = 0; y < size.height; ++y) {
    kernels::sign_codes({&rows[y + radius], radius}, filters, size.width, codes.data());
    for (const std::uint8_t code : std::span(codes).first(size.width)) ++counts[code];
  }
}

void tally_lbp(const ImageBand& band, std::span<int64_t> tallies) {
  cv::Mat1f grey = cv::Mat1f::zeros(band.grey.rows, band.grey.cols + kernels::kLanes);
  band.grey.convertTo(grey.colRange(0, band.grey.cols), CV_32F);
  for (size_t k = 0; k < kLbpRadii.size(); ++k) {
    const int radius = kLbpRadii[k];
    const cv::Size size(band.grey.cols - 2 * radius, std::min(band.own_rows, band.grey.rows - 2 * radius));
    if (!size.empty()) count_lbp_codes(grey, size, radius, tallies.subspan(k * kLbpCodes, kLbpCodes));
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
