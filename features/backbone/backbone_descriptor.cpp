#include <tbb/parallel_for.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "backbone/transformer.hpp"
#include "kilnsight/features/backbone.hpp"

namespace kilnsight::features {
namespace {

struct BackboneOptions {
  /// The later blocks describe objects, and no longer their surface.
  int blocks = 9;
  /// Attention costs the square of a window's patches, so a frame with more is seen in several.
  int most_patches = 1024;
  /// Each frame is brought to this brightness, so that its exposure does not count.
  double brightness = 0.45;
};
constexpr BackboneOptions kBackbone;

/// Halves the longer side until the windows are small enough.
void split_into_windows(cv::Rect patches, std::vector<cv::Rect>& windows) {
  if (patches.area() <= kBackbone.most_patches) return windows.push_back(patches);
  const cv::Point half =
      patches.width > patches.height ? cv::Point(patches.width / 2, 0) : cv::Point(0, patches.height / 2);
  const cv::Point rest = half.x > 0 ? cv::Point(patches.width - half.x, 0) : cv::Point(0, patches.height - half.y);
  split_into_windows({patches.tl(), patches.br() - rest}, windows);
  split_into_windows({patches.tl() + half, patches.br()}, windows);
}

cv::Mat3f network_input(const cv::Mat& frame, double brightness, cv::Size grid) {
  constexpr double kDarkest = 0.02;
  cv::Mat input;
  frame.convertTo(input, CV_32F,
                  kBackbone.brightness / std::max(brightness, kDarkest) / (frame.depth() == CV_8U ? 255 : 65535));
  cv::cvtColor(input, input, frame.channels() == 1 ? cv::COLOR_GRAY2RGB : cv::COLOR_BGR2RGB);
  cv::copyMakeBorder(input, input, 0, grid.height * kPatchSide - frame.rows, 0, grid.width * kPatchSide - frame.cols,
                     cv::BORDER_REFLECT_101);
  return input;
}

// To the window's median. The network keeps notes of its own in a few plain patches, whose vectors grow long.
void shorten_long_vectors(cv::Mat1f& vectors) {
  std::vector<double> lengths(vectors.rows);
  for (int row = 0; row < vectors.rows; ++row) lengths[row] = cv::norm(vectors.row(row));
  std::vector<double> sorted = lengths;
  std::ranges::sort(sorted);
  const double longest = sorted[sorted.size() / 2];
  for (int row = 0; row < vectors.rows; ++row) {
    if (lengths[row] > longest) vectors.row(row) *= longest / lengths[row];
  }
}

class PatchMap : public FeatureMap {
 public:
  PatchMap(const Transformer& network, const cv::Mat& frame, const Capture& capture) {
    cell_size = {kPatchSide, kPatchSide};
    const cv::Size grid = cell_grid(frame.size(), cell_size);
    inside = cv::Mat::zeros(grid, CV_8U);
    for (int y = 0; const cv::Range span : part_spans(capture.outline, frame.size())) {
      if (!span.empty())
        inside.row(y / kPatchSide).colRange(span.start / kPatchSide, cv::divUp(span.end, kPatchSide)) = 255;
      ++y;
    }
    const cv::Mat3f input = network_input(frame, capture.exposure.brightness, grid);
    std::vector<cv::Rect> windows;
    split_into_windows({{}, grid}, windows);
    vectors_.create(grid.area(), network.width());
    tbb::parallel_for(std::size_t{0}, windows.size(), [&](std::size_t index) {
      const cv::Rect window = windows[index];
      cv::Mat1f some = network.describe(input({window.tl() * kPatchSide, window.size() * kPatchSide}));
      shorten_long_vectors(some);
      for (int row = 0; row < window.height; ++row)
        std::copy_n(some[row * window.width], window.width * some.cols,
                    vectors_[(window.y + row) * grid.width + window.x]);
    });
  }

  void describe(int row, cv::Range columns, float* features) const override {
    std::copy_n(vectors_[row * inside.cols + columns.start], columns.size() * vectors_.cols, features);
  }

 private:
  cv::Mat1f vectors_;
};

class BackboneDescriptor : public Descriptor {
 public:
  explicit BackboneDescriptor(std::string_view weights) : network_(weights, kBackbone.blocks) {
    std::vector<Feature> all(network_.width());
    for (int index = 0; Feature & feature : all)
      feature = {"backbone." + std::to_string(index++), "its look to the pretrained network"};
    set_features(std::move(all));
    stride = size();
    cell_side = kPatchSide;
    pretrained = true;
    versions["backbone"] = 1;
  }

  std::unique_ptr<FeatureMap> map(const cv::Mat& frame, const Capture& capture) const override {
    return std::make_unique<PatchMap>(network_, frame, capture);
  }

 private:
  Transformer network_;
};

}  // namespace

std::shared_ptr<const Descriptor> backbone_descriptor(std::string_view weights, int reduction) {
  const auto descriptor = std::make_shared<BackboneDescriptor>(weights);
  descriptor->reduction = reduction;
  return descriptor;
}

}  // namespace kilnsight::features
