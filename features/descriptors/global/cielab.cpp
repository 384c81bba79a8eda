// The mean and spread of CIELAB colour, taking the frame as sRGB.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <utility>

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

/// A surface has far fewer colours than pixels, so each is counted first, and converted once. Similar colours never
/// share a slot.
class ColourCounts {
 public:
  void add(cv::Vec3b bgr) {
    const std::uint32_t colour = bgr[0] | bgr[1] << 8 | bgr[2] << 16;
    Slot& slot = slots_[(bgr[0] + 33 * bgr[1] + 33 * 33 * bgr[2]) % kSlots];
    if (slot.colour != colour) close(std::exchange(slot, {colour, 0}));
    ++slot.count;
  }

  void add_to(std::span<int64_t> histograms) && {
    for (const Slot slot : slots_) close(slot);
    cv::Mat3b lab;
    cv::cvtColor(cv::Mat(colours_).reshape(3, 1), lab, cv::COLOR_BGR2Lab);
    for (int k = 0; k < lab.cols; ++k) {
      for (size_t axis = 0; axis < kLabAxes.size(); ++axis)
        histograms[axis * kLabBins + lab(k).val[axis]] += counts_[k];
    }
  }

 private:
  struct Slot {
    std::uint32_t colour = 0;
    std::uint32_t count = 0;
  };

  void close(Slot slot) {
    if (slot.count == 0) return;
    colours_.emplace_back(slot.colour & 0xFF, slot.colour >> 8 & 0xFF, slot.colour >> 16);
    counts_.push_back(slot.count);
  }

  static constexpr unsigned kSlots = 1 << 15;
  std::vector<Slot> slots_ = std::vector<Slot>(kSlots);
  std::vector<cv::Vec3b> colours_;
  std::vector<std::uint32_t> counts_;
};

void tally_cielab(const ImageBand& band, std::span<int64_t> histograms) {
  ColourCounts counts;
  const bool grey = band.pixels.channels() == 1;
  for (int y = 0; y < band.own_rows; ++y) {
    if (grey) {
      for (const uchar level : std::span(band.pixels.ptr(y), band.pixels.cols)) counts.add({level, level, level});
    } else {
      for (const cv::Vec3b& pixel : std::span(band.pixels.ptr<cv::Vec3b>(y), band.pixels.cols)) counts.add(pixel);
    }
  }
  std::move(counts).add_to(histograms);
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
