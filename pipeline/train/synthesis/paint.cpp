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

// The texture that shows within the defect, in floats; or else the pixels themselves.
cv::Mat texture_within(const DefectParameters& defect, const cv::Mat& pixels, cv::RNG& random) {
  const bool changes = defect.kind == DefectKind::patch || (defect.kind == DefectKind::chip && chance(random, 0.6));
  if (!changes && defect.kind != DefectKind::bald) return pixels;
  cv::Mat surface;
  pixels.convertTo(surface, CV_32F);
  if (changes) return changed_texture(surface, random);
  cv::Mat smooth;
  cv::blur(surface, smooth, cv::Size(1, 1) * (2 * random.uniform(3, 12) + 1));
  return smooth + (surface - smooth) * random.uniform(0.0, 0.25);
}

// The change in brightness at each pixel.
cv::Mat1f relief_of(const DefectParameters& defect, cv::Size size, cv::RNG& random) {
  if (defect.kind == DefectKind::rough)
    return mottle(size, std::max(1.0, defect.blur * log_uniform(random, 1, 6)), random) * defect.contrast;
  cv::Mat1f lumps = mottle(size, log_uniform(random, 3, 16), random);
  // A scratch may skip.
  if (defect.kind == DefectKind::scratch && defect.size > 100 && chance(random, 0.5))
    return cv::min(cv::max(lumps * 4, 0), 1.2) * defect.contrast;
  const bool soft =
      defect.kind == DefectKind::stain || defect.kind == DefectKind::band || defect.kind == DefectKind::stripe;
  const double most_mottle = soft ? 0.02 : defect.kind == DefectKind::patch ? 0.15 : 0.35;
  lumps.convertTo(lumps, CV_32F, random.uniform(0.0, most_mottle) * defect.contrast, defect.contrast);
  return lumps;
}

}  // namespace

void paint(const DefectParameters& defect, const AlphaMask& mask, cv::Mat& frame, cv::RNG& random) {
  const cv::Mat surface = frame(mask.box);
  const cv::Mat texture = texture_within(defect, surface, random);
  const cv::Mat1f depth = relief_of(defect, surface.size(), random);

  const int channels = frame.channels();
  std::array<float, 3> tint{1, 1, 1};
  if (channels > 1 && defect.contrast != 0 && chance(random, 0.75)) {
    // A deep defect shows the body under the glaze, which may be of quite another colour: most often a brown.
    const double depth_of_colour = std::abs(defect.contrast);
    const double warmth = random.uniform(-0.4, 1.0) * depth_of_colour;
    tint = {static_cast<float>(std::exp(-warmth)),
            static_cast<float>(std::exp(random.gaussian(0.15) * depth_of_colour)),
            static_cast<float>(std::exp(warmth / 2))};
  }
  // A row at a time, since a band may cross the whole frame.
  cv::Mat row;
  cv::Mat textured_row;
  for (int y = 0; y < surface.rows; ++y) {
    surface.row(y).convertTo(row, CV_32F);
    texture.row(y).convertTo(textured_row, CV_32F);
    auto* pixel = row.ptr<float>();
    const auto* textured = textured_row.ptr<float>();
    for (int x = 0; x < surface.cols; ++x, pixel += channels, textured += channels) {
      const float gain = std::max(0.03F, 1 + depth(y, x));
      for (int k = 0; k < channels; ++k) pixel[k] += mask.alpha(y, x) * (textured[k] * gain * tint[k] - pixel[k]);
    }
    row.convertTo(surface.row(y), frame.type());
  }
}

}  // namespace kilnsight
