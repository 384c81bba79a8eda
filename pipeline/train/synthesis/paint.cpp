#include <cmath>
#include <opencv2/imgproc.hpp>

#include "train/synthesis/chance.hpp"
#include "train/synthesis/synthetic_defect.hpp"

namespace kilnsight {
namespace {

// Smooth noise around zero, whose lumps are about `grain` pixels across.
cv::Mat1f mottle(cv::Size size, double grain, cv::RNG& random) {
  cv::Mat1f coarse(cvCeil(size.height / grain) + 1, cvCeil(size.width / grain) + 1);
  random.fill(coarse, cv::RNG::NORMAL, 0, 1);
  cv::Mat1f smooth;
  cv::resize(coarse, smooth, size);
  return smooth;
}

// Another stretch of the same surface, smoothed, roughened or drawn out one way, as regrinding or a glaze fault leaves
// it.
cv::Mat changed_texture(const cv::Mat& surface, cv::RNG& random) {
  cv::Mat shading;
  cv::blur(surface, shading, {15, 15});
  cv::Mat grain;
  cv::flip(surface - shading, grain, random.uniform(-1, 2));
  const int span = 2 * random.uniform(1, 12) + 1;
  const int way = random.uniform(0, 3);
  if (way < 2) cv::blur(grain, grain, way == 0 ? cv::Size(1, span) : cv::Size(span, 1));
  return shading + grain * log_uniform(random, way < 2 ? 0.8 : 0.3, 2.5);
}

}  // namespace

void paint(const DefectParameters& defect, const AlphaMask& mask, cv::Mat& frame, cv::RNG& random) {
  cv::Mat surface;
  frame(mask.box).convertTo(surface, CV_32F);
  const bool retextured = defect.kind == DefectKind::patch || (defect.kind == DefectKind::chip && chance(random, 0.6));
  const cv::Mat texture = retextured ? changed_texture(surface, random) : surface;
  const double unevenness = random.uniform(0.0, defect.kind == DefectKind::stain   ? 0.03
                                                : defect.kind == DefectKind::patch ? 0.15
                                                                                   : 0.35);
  const cv::Mat1f lumps = mottle(surface.size(), log_uniform(random, 3, 16), random);
  // A scratch may skip.
  const bool dashed = defect.kind == DefectKind::line && defect.size > 100 && chance(random, 0.4);
  const cv::Mat1f depth =
      (dashed ? cv::Mat(cv::min(cv::max(lumps * 4, 0), 1.2)) : cv::Mat(lumps * unevenness + 1)) * defect.contrast;

  const int channels = frame.channels();
  std::array<float, 3> tint{1, 1, 1};
  if (channels > 1 && chance(random, 0.7)) {
    // A deep defect shows the body under the glaze, which may be of quite another colour: most often a brown.
    const double depth_of_colour = std::max(0.15, -defect.contrast);
    const double warmth = random.uniform(-0.4, 1.0) * depth_of_colour;
    tint = {static_cast<float>(std::exp(-warmth)),
            static_cast<float>(std::exp(random.gaussian(0.15) * depth_of_colour)),
            static_cast<float>(std::exp(warmth / 2))};
  }
  for (int y = 0; y < surface.rows; ++y) {
    auto* pixels = surface.ptr<float>(y);
    const auto* textured = texture.ptr<float>(y);
    for (int k = 0; k < surface.cols * channels; ++k) {
      const float painted = textured[k] * std::max(0.03F, 1 + depth(y, k / channels)) * tint.at(k % channels);
      pixels[k] += mask.alpha(y, k / channels) * (painted - pixels[k]);
    }
  }
  surface.convertTo(frame(mask.box), frame.type());
}

}  // namespace kilnsight
