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

// A scratch is nearly straight. A crack turns as it goes, and is jagged.
Path line_path(cv::Point2d start, double angle, double length, bool wanders, cv::RNG& random) {
  constexpr double kPace = 3;
  const double jag = wanders ? log_uniform(random, 0.05, 0.5) : 0.02;
  const double turn = wanders ? log_uniform(random, 0.02, 0.12) : 0.003;
  const double bend = random.gaussian(0.6) * kPace / std::max(length, 100.0);
  Path path{start};
  for (int pace = 0; pace * kPace < length; ++pace) {
    angle += bend + random.gaussian(turn);
    path.push_back(path.back() + heading(angle + random.gaussian(jag)) * kPace);
  }
  return path;
}

// A sketch with one pixel for each cell tells, at a hundredth of the cost of drawing a mask.
bool crosses_taken_cells(const Path& path, bool filled, const Room& room) {
  std::vector<std::vector<cv::Point>> cells(1);
  for (const cv::Point2d point : path)
    cells[0].emplace_back(cvFloor(point.x / room.cell.width), cvFloor(point.y / room.cell.height));
  cv::Mat1b sketch = cv::Mat1b::zeros(room.taken.size());
  filled ? cv::fillPoly(sketch, cells, 255) : cv::polylines(sketch, cells, false, 255);
  return cv::countNonZero(sketch & room.taken) > 0;
}

// Draws at twice the resolution, for soft edges and thin lines, or coarsely where the blur is wide. A `width` of zero
// fills the path. However blurred, the mask's peak is one, and a line fades to `tip` at its end.
AlphaMask rasterise(const Path& path, double width, double blur, const Room& room, double tip = 1) {
  constexpr int kFraction = 4;
  const int margin = cvCeil(width + 2.5 * blur + 1);
  const cv::Rect tight = cv::boundingRect(std::vector<cv::Point2f>(path.begin(), path.end()));
  const cv::Rect box =
      (tight - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin)) & cv::Rect({}, room.frame);
  constexpr int kLargeArea = 1'000'000;
  if (box.empty() || (box.area() > kLargeArea && crosses_taken_cells(path, width == 0, room))) return {};

  const double scale = blur > 4 ? 2 / blur : 2;
  std::vector<cv::Point> points;
  for (const cv::Point2d point : path)
    points.emplace_back((point - cv::Point2d(box.tl())) * (scale * (1 << kFraction)));
  cv::Mat drawn = cv::Mat::zeros(cvCeil(box.height * scale), cvCeil(box.width * scale), CV_8U);
  if (width == 0) cv::fillPoly(drawn, std::vector{points}, 255, cv::LINE_8, kFraction);
  for (std::size_t k = 1; width > 0 && k < points.size(); ++k) {
    cv::line(drawn, points[k - 1], points[k], 255 * std::lerp(1.0, tip, std::pow(1.0 * k / points.size(), 2)),
             std::max(1, cvRound(scale * width)), cv::LINE_8, kFraction);
  }
  if (scale > 1) cv::resize(drawn, drawn, box.size(), 0, 0, cv::INTER_AREA);
  AlphaMask mask{box};
  drawn.convertTo(mask.alpha, CV_32F);
  cv::GaussianBlur(mask.alpha, mask.alpha, {}, blur * std::min(1.0, scale));
  double peak = 0;
  cv::minMaxIdx(mask.alpha, nullptr, &peak);
  if (peak < 25) return {};
  mask.alpha /= peak;
  if (scale < 1) cv::resize(mask.alpha, mask.alpha, box.size());
  return mask;
}

// Cracks often start at an edge, or run along one. Many lines follow the grain, where they are hardest to see.
AlphaMask place_line(const DefectParameters& defect, const Room& room, const features::Outline& outline,
                     cv::RNG& random) {
  const double place = random.uniform(0.0, 1.0);
  cv::Point2d start = place < 0.4 ? point_on_outline(outline, random) : point_inside(outline, 0, random);
  const cv::Point2d way = point_inside(outline, 8, random) - start;
  double angle = std::atan2(way.y, way.x);
  if (chance(random, 0.4)) angle = std::round(angle / (CV_PI / 2)) * CV_PI / 2 + random.gaussian(0.1);
  const bool along_edge = place < 0.06;
  if (along_edge) {
    const cv::Point2d outwards = start - cv::Point2d(outline.pose.center);
    const double turn = outline.pose.angle * CV_PI / 180;
    const cv::Point2d upright(outwards.dot(heading(turn)) / outline.pose.size.width,
                              outwards.dot(heading(turn + CV_PI / 2)) / outline.pose.size.height);
    const double normal = turn + std::round(std::atan2(upright.y, upright.x) / (CV_PI / 2)) * CV_PI / 2;
    start -= heading(normal) * random.uniform(1.0, 8.0);
    angle = normal + (chance(random, 0.5) ? CV_PI / 2 : -CV_PI / 2);
  }
  const bool is_crack = defect.kind == DefectKind::crack;
  return rasterise(line_path(start, angle, defect.size, is_crack && !along_edge, random), defect.width, defect.blur,
                   room, is_crack ? random.uniform(0.3, 1.0) : 1);
}

// Across the whole part; or all of one side of it.
AlphaMask place_band(const DefectParameters& defect, const Room& room, const features::Outline& outline,
                     cv::RNG& random) {
  const cv::Point2d along = heading(outline.pose.angle * CV_PI / 180 + CV_PI / 2 * random.uniform(0, 4) +
                                    (chance(random, 0.7) ? 0 : random.uniform(0.0, CV_PI)));
  const double far = room.frame.width + room.frame.height;
  const cv::Point2d middle = point_inside(outline, defect.size / 2, random);
  const cv::Point2d across = cv::Point2d(-along.y, along.x) * (chance(random, 0.3) ? far : defect.size);
  const Path path{middle - along * far, middle + along * far, middle + along * far + across,
                  middle - along * far + across};
  return rasterise(path, 0, std::max(defect.blur, defect.size * log_uniform(random, 0.05, 0.4)), room);
}

// Along one of the part's axes, with sharp edges.
AlphaMask place_stripe(const DefectParameters& defect, const Room& room, const features::Outline& outline,
                       cv::RNG& random) {
  const bool upright = chance(random, 0.5);
  const cv::Point2d across = heading(outline.pose.angle * CV_PI / 180 + (upright ? 0 : CV_PI / 2));
  const cv::Size2d size = outline.pose.size;
  const cv::Point2d along = cv::Point2d(-across.y, across.x) * ((upright ? size.height : size.width) / 2);
  const cv::Point2d middle =
      cv::Point2d(outline.pose.center) + across * (random.uniform(-0.48, 0.48) * (upright ? size.width : size.height));
  return rasterise({middle - along, middle + along}, defect.size, defect.blur, room);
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
  return edge + (inside - edge) * std::min(1.0, log_uniform(random, 4, 30) / (cv::norm(inside - edge) + 1));
}

AlphaMask place_defect(const DefectParameters& defect, const Room& room, const features::Outline& outline,
                       cv::RNG& random) {
  const auto blob = [&](cv::Point2d centre, double most_stretch, double blur) {
    return rasterise(blob_path(centre, defect.size, most_stretch, random), 0, blur, room);
  };
  switch (defect.kind) {
    case DefectKind::spot:
      return blob(random_place(outline, random), 3, defect.blur);
    case DefectKind::scratch:
    case DefectKind::crack:
      return place_line(defect, room, outline, random);
    case DefectKind::chip:
      return blob(chance(random, 0.25) ? corner_of_outline(outline, random) : point_on_outline(outline, random), 5,
                  defect.blur);
    case DefectKind::patch:
      return blob(chance(random, 0.5) ? point_on_outline(outline, random) : point_inside(outline, 0, random), 6,
                  1.5 * defect.blur);
    case DefectKind::stain:
      return blob(point_inside(outline, 0, random), 2, defect.size * random.uniform(0.1, 0.35));
    case DefectKind::band:
      return place_band(defect, room, outline, random);
    case DefectKind::stripe:
      return place_stripe(defect, room, outline, random);
    case DefectKind::bald:
    case DefectKind::rough:
      return blob(point_inside(outline, 0, random), 2, random.uniform(1.0, 4.0));
  }
  return {};
}

}  // namespace kilnsight
