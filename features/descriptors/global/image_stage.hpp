#pragma once

#include <cstdint>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <vector>

#include "kilnsight/features/descriptor.hpp"

namespace kilnsight::features {

/// Some rows of a frame, at 8 bits. Each pixel, pair or window is tallied by the band in which its top row lies.
struct ImageBand {
  static constexpr int kRows = 256;
  static constexpr int kMargin = 32;

  /// The band's own rows, then up to kMargin rows of the next band.
  cv::Mat pixels;
  cv::Mat grey;
  int own_rows = 0;
};

/// A stage adds each band to a set of integer tallies, whose sums over the frame give its features.
struct ImageStage {
  std::string name;
  int version = 0;
  std::vector<Feature> labels;
  size_t tally_count = 0;
  void (*tally)(const ImageBand& band, std::span<int64_t> tallies) = nullptr;
  std::vector<float> (*summarise)(std::span<const int64_t> tallies) = nullptr;
};

ImageStage glcm_stage();
ImageStage lbp_stage();
ImageStage gabor_stage();
ImageStage cielab_stage();

}  // namespace kilnsight::features
