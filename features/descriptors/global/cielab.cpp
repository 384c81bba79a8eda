// The mean and spread of CIELAB colour, taking the frame as sRGB.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "descriptors/global/image_stage.hpp"

namespace kilnsight::features {
namespace {

/// OpenCV stores an axis in a byte, as value / `step` + `zero`.
struct LabAxis {
  const char* name;
  const char* meaning;
  double step;
  int zero;
};

constexpr std::array<LabAxis, 3> kLabAxes = {{{"l", "lightness (L*)", 100.0 / 255, 0},
                                              {"a", "redness against green (a*)", 1, 128},
                                              {"b", "yellowness against blue (b*)", 1, 128}}};
constexpr size_t kLabBins = 256;

void tally_cielab(const ImageBand& band, std::span<int64_t> histograms) {
  cv::Mat bgr = band.pixels.rowRange(0, band.own_rows);
  if (bgr.channels() == 1) cv::cvtColor(bgr, bgr, cv::COLOR_GRAY2BGR);
  cv::Mat lab;
  cv::cvtColor(bgr, lab, cv::COLOR_BGR2Lab);
  for (const cv::Vec3b& pixel : std::span(lab.ptr<cv::Vec3b>(), lab.total())) {
    for (size_t axis = 0; axis < kLabAxes.size(); ++axis) ++histograms[axis * kLabBins + pixel.val[axis]];
  }
}

std::vector<float> summarise_cielab(std::span<const int64_t> histograms) {
  std::vector<float> values;
  for (const LabAxis& axis : kLabAxes) {
    double pixels = 0, sum = 0, squares = 0;
    for (size_t bin = 0; bin < kLabBins; ++bin) {
      const double value = static_cast<double>(bin) - axis.zero;
      pixels += histograms[bin];
      sum += histograms[bin] * value;
      squares += histograms[bin] * value * value;
    }
    const double mean = sum / pixels;
    values.push_back(axis.step * mean);
    values.push_back(axis.step * std::sqrt(std::max(0.0, squares / pixels - mean * mean)));
    histograms = histograms.subspan(kLabBins);
  }
  return values;
}

}  // namespace

ImageStage cielab_stage() {
  ImageStage stage{.name = "colour",
                   .version = 1,
                   .tally_count = kLabAxes.size() * kLabBins,
                   .tally = tally_cielab,
                   .summarise = summarise_cielab};
  for (const LabAxis& axis : kLabAxes) {
    stage.labels.push_back({fmt::format("colour_{}_mean", axis.name), fmt::format("mean {}", axis.meaning)});
    stage.labels.push_back({fmt::format("colour_{}_spread", axis.name), fmt::format("spread of {}", axis.meaning)});
  }
  return stage;
}

}  // namespace kilnsight::features
