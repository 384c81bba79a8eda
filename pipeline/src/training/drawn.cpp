#include "training/drawn.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

using Path = std::vector<cv::Point2d>;

double log_uniform(cv::RNG& random, double least, double most) {
  return least * std::pow(most / least, random.uniform(0.0, 1.0));
}
bool chance(cv::RNG& random, double share) { return random.uniform(0.0, 1.0) < share; }
cv::Point2d heading(double angle) { return {std::cos(angle), std::sin(angle)}; }

cv::Point2d point_on_outline(const features::Outline& outline, cv::RNG& random) {
  const std::vector<cv::Point2f>& corners = outline.corners;
  double left = random.uniform(0.0, cv::arcLength(corners, true));
  for (std::size_t k = 0; k < corners.size(); ++k) {
    const cv::Point2f side = corners[(k + 1) % corners.size()] - corners[k];
    if (left < cv::norm(side)) return corners[k] + side * (left / cv::norm(side));
    left -= cv::norm(side);
  }
  return corners.front();
}

cv::Point2d corner_of_outline(const features::Outline& outline, cv::RNG& random) {
  const cv::Point2f towards = heading(CV_PI / 4 + CV_PI / 2 * random.uniform(0, 4));
  return std::ranges::max(outline.corners, {}, [&](cv::Point2f corner) { return corner.dot(towards); });
}

cv::Point2d point_inside(const features::Outline& outline, double margin, cv::RNG& random) {
  const cv::Rect2d box = cv::boundingRect(outline.corners);
  for (int tries = 0; tries < 20; ++tries) {
    const double x = box.x + random.uniform(0.0, box.width);
    const cv::Point2d point(x, box.y + random.uniform(0.0, box.height));
    if (cv::pointPolygonTest(outline.corners, point, true) > margin) return point;
  }
  return (box.tl() + box.br()) / 2;
}

// A lumpy ellipse.
Path blob_path(cv::Point2d centre, double diameter, double most_stretch, cv::RNG& random) {
  const double stretch = std::sqrt(log_uniform(random, 1, most_stretch));
  const cv::Point2d along = heading(random.uniform(0.0, CV_PI));
  const double lumpiness = random.uniform(0.05, 0.35);
  std::array<cv::Point2d, 5> lumps;
  for (cv::Point2d& lump : lumps) lump = heading(random.uniform(0.0, 2 * CV_PI)) * lumpiness;

  constexpr int kCorners = 32;
  Path path;
  for (int k = 0; k < kCorners; ++k) {
    const double angle = 2 * CV_PI * k / kCorners;
    double radius = 1;
    for (int wave = 2; const cv::Point2d lump : lumps) {
      radius += lump.dot(heading(wave * angle)) / wave;
      ++wave;
    }
    const cv::Point2d unit = heading(angle) * (radius * diameter / 2);
    path.push_back(centre + along * (unit.x * stretch) + cv::Point2d(-along.y, along.x) * (unit.y / stretch));
  }
  return path;
}

// From a straight scratch to a wandering crack.
Path line_path(cv::Point2d start, double angle, double length, cv::RNG& random) {
  constexpr double kPace = 3;
  const double wander = log_uniform(random, 0.01, 0.4);
  const double bend = random.gaussian(0.6) * kPace / std::max(length, 100.0);
  Path path{start};
  for (int pace = 0; pace * kPace < length; ++pace) {
    angle += bend + random.gaussian(wander / 8);
    path.push_back(path.back() + heading(angle + random.gaussian(wander)) * kPace);
  }
  return path;
}

// Draws at twice the resolution, for soft edges and lines thinner than a pixel. A `width` of zero fills the path.
Stencil rasterise(const Path& path, double width, double softness, cv::Size frame) {
  constexpr int kFraction = 4;
  const int margin = cvCeil(width + 2 * softness + 1);
  const cv::Rect tight = cv::boundingRect(std::vector<cv::Point2f>(path.begin(), path.end()));
  const cv::Rect box = (tight - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin)) & cv::Rect({}, frame);
  if (box.empty()) return {};
  std::vector<cv::Point> points;
  for (const cv::Point2d point : path) points.emplace_back((point - cv::Point2d(box.tl())) * (2 << kFraction));
  cv::Mat fine = cv::Mat::zeros(box.size() * 2, CV_8U);
  if (width > 0) {
    cv::polylines(fine, points, false, 255, std::max(1, cvRound(2 * width)), cv::LINE_8, kFraction);
  } else {
    cv::fillPoly(fine, std::vector{points}, 255, cv::LINE_8, kFraction);
  }
  Stencil stencil{box};
  cv::resize(fine, fine, box.size(), 0, 0, cv::INTER_AREA);
  fine.convertTo(stencil.cover, CV_32F, 1.0 / 255);
  cv::GaussianBlur(stencil.cover, stencil.cover, {}, softness);
  return stencil;
}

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
  const int reach = 2 * random.uniform(1, 12) + 1;
  const int way = random.uniform(0, 3);
  if (way < 2) cv::blur(grain, grain, way == 0 ? cv::Size(1, reach) : cv::Size(reach, 1));
  return shading + grain * log_uniform(random, way < 2 ? 0.8 : 0.3, 2.5);
}

}  // namespace

double faintest_contrast(const cv::Mat& frame, const features::Capture& capture) {
  constexpr int kReach = 4;
  cv::RNG random;
  std::vector<double> steps;
  for (int sample = 0; sample < 200; ++sample) {
    const cv::Point2d place = point_inside(capture.outline, kReach, random);
    const int x = std::clamp(cvRound(place.x), 0, frame.cols - 1 - kReach);
    const int y = std::clamp(cvRound(place.y), 0, frame.rows - 1 - kReach);
    const double here = features::luma_at(frame, x, y);
    steps.push_back(
        std::hypot(features::luma_at(frame, x + kReach, y) - here, features::luma_at(frame, x, y + kReach) - here) /
        (here + 0.01));
  }
  return std::clamp(0.05 + 2.5 * fuzzy::quantile(steps, 0.75), 0.0, 0.32);
}

Sketch random_sketch(cv::Size frame, double faint, cv::RNG& random) {
  const double side = std::min(frame.width, frame.height);
  const auto contrast = [&](double faintest, double plainest, double darker) {
    const double change = log_uniform(random, std::min(faintest, 0.9 * plainest), plainest);
    return chance(random, darker) ? -change : change * 1.3;
  };

  const double kind = random.uniform(0.0, 1.0);
  if (kind < 0.3) {
    // The smaller a spot is, the deeper it must be to count as a defect.
    const double size = log_uniform(random, 3.5, std::min(40.0, side / 2));
    return {DrawnKind::spot, size, contrast(faint * std::max(1.2, 9 / size), 0.8, 0.8)};
  }
  if (kind < 0.6) return {DrawnKind::line, log_uniform(random, 16, std::min(300.0, side)), contrast(faint, 0.7, 0.8)};
  if (kind < 0.8)
    return {DrawnKind::chip, log_uniform(random, 14, std::min(140.0, side / 2)), contrast(faint * 1.5, 0.9, 0.65)};
  return {DrawnKind::patch, log_uniform(random, std::min(60.0, side / 2), std::min(400.0, side * 2)),
          contrast(faint * 0.5, 0.5, 0.5)};
}

Sketch wide_sketch(cv::Size frame, cv::RNG& random) {
  const double contrast = random.uniform(0.15, 0.4) * (chance(random, 0.5) ? 1 : -1);
  return {DrawnKind::patch, std::sqrt(frame.area()) * random.uniform(0.8, 1.4), contrast};
}

cv::Point2d random_place(const features::Outline& outline, cv::RNG& random) {
  const cv::Point2d inside = point_inside(outline, 2, random);
  if (!chance(random, 0.3)) return inside;
  const cv::Point2d edge = point_on_outline(outline, random);
  return edge + (inside - edge) * std::min(1.0, random.uniform(4.0, 30.0) / (cv::norm(inside - edge) + 1));
}

Stencil cut_stencil(const Sketch& sketch, cv::Size frame, const features::Outline& outline, cv::RNG& random) {
  const double softness = random.uniform(0.4, 1.0);
  switch (sketch.kind) {
    case DrawnKind::spot: {
      const cv::Point2d centre = random_place(outline, random);
      return rasterise(blob_path(centre, sketch.size, 3, random), 0, softness, frame);
    }
    case DrawnKind::patch: {
      const cv::Point2d centre =
          chance(random, 0.5) ? point_on_outline(outline, random) : point_inside(outline, 0, random);
      return rasterise(blob_path(centre, sketch.size, 6, random), 0, softness * 1.5, frame);
    }
    case DrawnKind::chip: {
      const cv::Point2d centre =
          chance(random, 0.25) ? corner_of_outline(outline, random) : point_on_outline(outline, random);
      return rasterise(blob_path(centre, sketch.size, 3, random), 0, softness, frame);
    }
    case DrawnKind::line:
      break;
  }
  // Cracks often start at an edge.
  const cv::Point2d start = chance(random, 0.3) ? point_on_outline(outline, random) : point_inside(outline, 0, random);
  const cv::Point2d way = point_inside(outline, 8, random) - start;
  const double width = log_uniform(random, 1.2, 5);
  // Many run along the part's grain, where they are hardest to see.
  double angle = std::atan2(way.y, way.x);
  if (chance(random, 0.5)) angle = std::round(angle / (CV_PI / 2)) * CV_PI / 2 + random.gaussian(0.05);
  return rasterise(line_path(start, angle, sketch.size, random), width, softness, frame);
}

void paint(const Sketch& sketch, const Stencil& stencil, cv::Mat& frame, cv::RNG& random) {
  cv::Mat surface;
  frame(stencil.box).convertTo(surface, CV_32F);
  const bool retextured = sketch.kind == DrawnKind::patch || (sketch.kind == DrawnKind::chip && chance(random, 0.6));
  const cv::Mat texture = retextured ? changed_texture(surface, random) : surface;
  const double unevenness = random.uniform(0.0, sketch.kind == DrawnKind::patch ? 0.15 : 0.35);
  const cv::Mat1f lumps = mottle(surface.size(), log_uniform(random, 3, 16), random);
  // A scratch may skip.
  const bool dashed = sketch.kind == DrawnKind::line && sketch.size > 100 && chance(random, 0.4);
  const cv::Mat1f depth =
      (dashed ? cv::Mat(cv::min(cv::max(lumps * 4, 0), 1.2)) : cv::Mat(lumps * unevenness + 1)) * sketch.contrast;

  const int channels = frame.channels();
  std::array<float, 3> tint{1, 1, 1};
  if (channels > 1 && chance(random, 0.7)) {
    // A deep defect shows the body under the glaze, which may be of quite another colour: most often a brown.
    const double depth_of_colour = std::max(0.15, -sketch.contrast);
    const double warmth = random.uniform(-0.4, 1.0) * depth_of_colour;
    tint = {static_cast<float>(std::exp(-warmth)),
            static_cast<float>(std::exp(random.gaussian(0.15) * depth_of_colour)),
            static_cast<float>(std::exp(warmth / 2))};
  }
  for (int y = 0; y < surface.rows; ++y) {
    auto* pixels = surface.ptr<float>(y);
    const auto* textured = texture.ptr<float>(y);
    for (int k = 0; k < surface.cols * channels; ++k) {
      const float defect = textured[k] * std::max(0.03F, 1 + depth(y, k / channels)) * tint.at(k % channels);
      pixels[k] += stencil.cover(y, k / channels) * (defect - pixels[k]);
    }
  }
  surface.convertTo(frame(stencil.box), frame.type());
}

}  // namespace kilnsight
