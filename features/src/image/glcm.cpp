// Grey-level co-occurrence (Haralick): symmetric, at 64 levels, two distances and four directions.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "image/image_stage.hpp"

namespace kilnsight::features {
namespace {

constexpr int kGlcmLevels = 64;
constexpr int kGreysPerGlcmLevel = 256 / kGlcmLevels;
constexpr size_t kGlcmCells = size_t{kGlcmLevels} * kGlcmLevels;
constexpr std::array kGlcmDistances = {1, 4};
constexpr int kGlcmDirections = 4;

constexpr std::array<std::pair<const char*, const char*>, 6> kGlcmProperties = {{
    {"contrast", "squared difference in brightness"},
    {"dissimilarity", "difference in brightness"},
    {"homogeneity", "likeness in brightness"},
    {"energy", "regularity of the pairs of grey levels"},
    {"correlation", "correlation of brightness"},
    {"entropy", "disorder of the pairs of grey levels"},
}};
using GlcmProperties = std::array<double, kGlcmProperties.size()>;

std::array<cv::Point, kGlcmDirections> glcm_offsets(int distance) {
  const int diagonal = cvRound(distance / std::sqrt(2.0));
  return {{{distance, 0}, {diagonal, diagonal}, {0, distance}, {-diagonal, diagonal}}};
}

void count_grey_pairs(const cv::Mat& levels, int own_rows, cv::Point offset, std::span<int64_t> matrix) {
  const int first = std::max(0, -offset.x);
  const int last = levels.cols - std::max(0, offset.x);
  for (int y = 0; y < std::min(own_rows, levels.rows - offset.y); ++y) {
    const uint8_t* here = levels.ptr(y);
    const uint8_t* there = levels.ptr(y + offset.y);
    for (int x = first; x < last; ++x) ++matrix[here[x] * kGlcmLevels + there[x + offset.x]];
  }
}

void tally_glcm(const ImageBand& band, std::span<int64_t> tallies) {
  cv::Mat levels(band.grey.size(), CV_8U);
  for (int y = 0; y < levels.rows; ++y) {
    const uint8_t* grey = band.grey.ptr(y);
    std::transform(grey, grey + levels.cols, levels.ptr(y), [](uint8_t value) { return value / kGreysPerGlcmLevel; });
  }
  for (const int distance : kGlcmDistances) {
    for (const cv::Point offset : glcm_offsets(distance)) {
      count_grey_pairs(levels, band.own_rows, offset, tallies.first(kGlcmCells));
      tallies = tallies.subspan(kGlcmCells);
    }
  }
}

GlcmProperties glcm_properties(std::span<const int64_t> matrix) {
  int64_t pairs = 0;
  int64_t level_sum = 0;
  for (size_t cell = 0; cell < kGlcmCells; ++cell) {
    pairs += matrix[cell];
    level_sum += matrix[cell] * static_cast<int64_t>(cell / kGlcmLevels + cell % kGlcmLevels);
  }
  if (pairs == 0) return {0, 0, 1, 1, 1, 0};  // Too small for this distance: as a flat image.

  const double mean = level_sum / (2.0 * pairs);
  double contrast = 0, dissimilarity = 0, homogeneity = 0, second_moment = 0, variance = 0, entropy = 0;
  for (int i = 0; i < kGlcmLevels; ++i) {
    for (int j = 0; j < kGlcmLevels; ++j) {
      const double share = (matrix[i * kGlcmLevels + j] + matrix[j * kGlcmLevels + i]) / (2.0 * pairs);
      if (share == 0) continue;
      const int step = std::abs(i - j);
      contrast += share * step * step;
      dissimilarity += share * step;
      homogeneity += share / (1 + step * step);
      second_moment += share * share;
      variance += share * (i - mean) * (i - mean);
      entropy -= share * std::log(share);
    }
  }
  // In a symmetric matrix, contrast = 2 (variance - covariance).
  const double correlation = variance > 0 ? 1 - contrast / (2 * variance) : 1;
  return {contrast, dissimilarity, homogeneity, std::sqrt(second_moment), correlation, entropy};
}

std::vector<float> summarise_glcm(std::span<const int64_t> tallies) {
  std::vector<float> values;
  while (!tallies.empty()) {
    std::array<GlcmProperties, kGlcmDirections> by_direction{};
    for (GlcmProperties& properties : by_direction) {
      properties = glcm_properties(tallies.first(kGlcmCells));
      tallies = tallies.subspan(kGlcmCells);
    }
    for (size_t k = 0; k < kGlcmProperties.size(); ++k) {
      std::array<double, kGlcmDirections> property{};
      std::ranges::transform(by_direction, property.begin(), [k](const GlcmProperties& all) { return all[k]; });
      values.push_back(std::accumulate(property.begin(), property.end(), 0.0) / kGlcmDirections);
      values.push_back(std::ranges::max(property) - std::ranges::min(property));
    }
  }
  return values;
}

}  // namespace

ImageStage glcm_stage() {
  ImageStage stage{.name = "glcm",
                   .version = 1,
                   .tally_count = kGlcmDistances.size() * kGlcmDirections * kGlcmCells,
                   .tally = tally_glcm,
                   .summarise = summarise_glcm};
  for (const int distance : kGlcmDistances) {
    for (const auto& [property, words] : kGlcmProperties) {
      const std::string name = fmt::format("glcm_{}_{}px", property, distance);
      const std::string meaning = fmt::format("{} between pixels {} px apart", words, distance);
      stage.labels.push_back({name, meaning});
      stage.labels.push_back({name + "_range", "change with direction in the " + meaning});
    }
  }
  return stage;
}

}  // namespace kilnsight::features
