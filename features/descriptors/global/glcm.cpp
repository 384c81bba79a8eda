// Grey-level co-occurrence (Haralick): symmetric, at 64 levels, two distances and four directions.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>

#include "descriptors/global/image_stage.hpp"

namespace kilnsight::features {
namespace {

constexpr int kGlcmLevels = 64;
/// Pairs that leave the image are counted in one more column, which is then ignored.
constexpr uint8_t kGlcmBeyondEdge = kGlcmLevels;
constexpr size_t kGlcmRow = kGlcmLevels + 1;
constexpr size_t kGlcmCells = kGlcmLevels * kGlcmRow;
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

/// The band's grey levels, with kGlcmBeyondEdge as far around them as a pair reaches.
cv::Mat1b padded_glcm_levels(const cv::Mat& grey) {
  constexpr double kStep = 256.0 / kGlcmLevels;
  constexpr int kRadius = kGlcmDistances.back();
  const cv::Mat1b padded(grey.rows + kRadius, grey.cols + 2 * kRadius, kGlcmBeyondEdge);
  cv::Mat1b levels = padded(cv::Rect({kRadius, 0}, grey.size()));
  // The offset makes rounding to the nearest level a rounding down.
  grey.convertTo(levels, CV_8U, 1 / kStep, (0.5 - kStep / 2) / kStep);
  return levels;
}

void tally_glcm(const ImageBand& band, std::span<int64_t> tallies) {
  const cv::Mat1b levels = padded_glcm_levels(band.grey);
  int64_t* matrices = tallies.data();
  for (const int distance : kGlcmDistances) {
    const int diagonal = cvRound(distance / std::sqrt(2.0));
    const ptrdiff_t down = levels.step;
    for (int y = 0; y < band.own_rows; ++y) {
      // On a plain glaze, each count waits for the last one in the same cell; four directions at once overlap the
      // waits.
      for (const uint8_t& level : std::span(levels[y], levels.cols)) {
        const uint8_t* here = &level;
        int64_t* row = matrices + level * kGlcmRow;
        ++row[here[distance]];
        ++row[kGlcmCells + here[diagonal * (down + 1)]];
        ++row[2 * kGlcmCells + here[distance * down]];
        ++row[3 * kGlcmCells + here[diagonal * (down - 1)]];
      }
    }
    matrices += kGlcmDirections * kGlcmCells;
  }
}

GlcmProperties glcm_properties(std::span<const int64_t> matrix) {
  int64_t pairs = 0;
  int64_t level_sum = 0;
  for (int i = 0; i < kGlcmLevels; ++i) {
    for (int j = 0; j < kGlcmLevels; ++j) {
      pairs += matrix[i * kGlcmRow + j];
      level_sum += matrix[i * kGlcmRow + j] * (i + j);
    }
  }
  if (pairs == 0) return {0, 0, 1, 1, 1, 0};  // Too small for this distance: as a flat image.

  const double mean = level_sum / (2.0 * pairs);
  double contrast = 0, dissimilarity = 0, homogeneity = 0, second_moment = 0, variance = 0, entropy = 0;
  for (int i = 0; i < kGlcmLevels; ++i) {
    for (int j = 0; j < kGlcmLevels; ++j) {
      const double share = (matrix[i * kGlcmRow + j] + matrix[j * kGlcmRow + i]) / (2.0 * pairs);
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
