#include "train/synthesis/synthetic_defect.hpp"

#include <cmath>
#include <opencv2/imgproc.hpp>

#include "train/synthesis/chance.hpp"

namespace kilnsight {
namespace {

using Path = std::vector<cv::Point2d>;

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
AlphaMask rasterise(const Path& path, double width, double softness, cv::Size frame) {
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
  AlphaMask mask{box};
  cv::resize(fine, fine, box.size(), 0, 0, cv::INTER_AREA);
  fine.convertTo(mask.alpha, CV_32F, 1.0 / 255);
  cv::GaussianBlur(mask.alpha, mask.alpha, {}, softness);
  return mask;
}

}  // namespace

cv::Point2d point_inside(const features::Outline& outline, double margin, cv::RNG& random) {
  const cv::Rect2d box = cv::boundingRect(outline.corners);
  for (int tries = 0; tries < 20; ++tries) {
    const double x = box.x + random.uniform(0.0, box.width);
    const cv::Point2d point(x, box.y + random.uniform(0.0, box.height));
    if (cv::pointPolygonTest(outline.corners, point, true) > margin) return point;
  }
  return (box.tl() + box.br()) / 2;
}

cv::Point2d random_place(const features::Outline& outline, cv::RNG& random) {
  const cv::Point2d inside = point_inside(outline, 2, random);
  if (!chance(random, 0.3)) return inside;
  const cv::Point2d edge = point_on_outline(outline, random);
  return edge + (inside - edge) * std::min(1.0, random.uniform(4.0, 30.0) / (cv::norm(inside - edge) + 1));
}

AlphaMask place_defect(const DefectParameters& defect, cv::Size frame, const features::Outline& outline,
                       cv::RNG& random) {
  const double softness = random.uniform(0.4, 1.0);
  switch (defect.kind) {
    case DefectKind::spot: {
      const cv::Point2d centre = random_place(outline, random);
      return rasterise(blob_path(centre, defect.size, 3, random), 0, softness, frame);
    }
    case DefectKind::stain: {
      const cv::Point2d centre = point_inside(outline, defect.size / 2, random);
      return rasterise(blob_path(centre, defect.size, 2, random), 0, softness * defect.size / 4, frame);
    }
    case DefectKind::patch: {
      const cv::Point2d centre =
          chance(random, 0.5) ? point_on_outline(outline, random) : point_inside(outline, 0, random);
      return rasterise(blob_path(centre, defect.size, 6, random), 0, softness * 1.5, frame);
    }
    case DefectKind::chip: {
      const cv::Point2d centre =
          chance(random, 0.25) ? corner_of_outline(outline, random) : point_on_outline(outline, random);
      return rasterise(blob_path(centre, defect.size, 3, random), 0, softness, frame);
    }
    case DefectKind::line:
      break;
  }
  // Cracks often start at an edge.
  const cv::Point2d start = chance(random, 0.3) ? point_on_outline(outline, random) : point_inside(outline, 0, random);
  const cv::Point2d way = point_inside(outline, 8, random) - start;
  const double width = log_uniform(random, 1.2, 5);
  // Many run along the part's grain, where they are hardest to see.
  double angle = std::atan2(way.y, way.x);
  if (chance(random, 0.5)) angle = std::round(angle / (CV_PI / 2)) * CV_PI / 2 + random.gaussian(0.05);
  return rasterise(line_path(start, angle, defect.size, random), width, softness, frame);
}

}  // namespace kilnsight
