#include "detection/defect_size.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "kilnsight/features/cell_texture.hpp"
#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

using features::kCellSize;

// The part's pixels in some cells, every `step`th each way.
struct PixelSample {
  std::vector<cv::Point> places;
  std::vector<double> levels;

  PixelSample(const cv::Mat& frame, const features::Outline& outline, std::span<const cv::Point> cells, int step) {
    const auto on_part = [&](cv::Point2f point) {
      return !outline.on_background || cv::pointPolygonTest(outline.corners, point, false) >= 0;
    };
    const auto holds = [&](cv::Rect box) {
      return on_part(box.tl()) && on_part(box.br()) && on_part(cv::Point(box.x, box.br().y)) &&
             on_part(cv::Point(box.br().x, box.y));
    };
    const cv::Rect extent = cv::boundingRect(std::vector(cells.begin(), cells.end()));
    const bool all_on_part = holds({extent.tl() * kCellSize, extent.br() * kCellSize});
    for (const cv::Point cell : cells) {
      const cv::Rect box = cv::Rect(cell * kCellSize, cv::Size(kCellSize, kCellSize)) & cv::Rect({}, frame.size());
      const bool whole = all_on_part || holds(box);
      for (int y = box.y; y < box.br().y; y += step) {
        for (int x = box.x; x < box.br().x; x += step) {
          if (!whole && !on_part(cv::Point(x, y))) continue;
          places.emplace_back(x, y);
          levels.push_back(features::luma_at(frame, x, y));
        }
      }
    }
  }
};

std::vector<cv::Point> cells_around(std::span<const cv::Point> cells) {
  const cv::Rect tight = cv::boundingRect(std::vector(cells.begin(), cells.end()));
  const cv::Point origin = tight.tl() - cv::Point(1, 1);
  cv::Mat1b own(tight.size() + cv::Size(2, 2), 0);
  for (const cv::Point cell : cells) own(cell - origin) = 255;
  cv::Mat grown;
  cv::dilate(own, grown, cv::Mat());
  std::vector<cv::Point> around;
  cv::findNonZero(grown - own, around);
  for (cv::Point& cell : around) cell += origin;
  return around;
}

}  // namespace

void measure_defect(const cv::Mat& frame, const features::Outline& outline, std::span<const cv::Point> cells,
                    Finding& finding) {
  const int step = cells.size() > 4000 ? 4 : cells.size() > 500 ? 2 : 1;
  const PixelSample own(frame, outline, cells, step);
  const PixelSample around(frame, outline, cells_around(cells), 4);
  if (own.levels.empty()) return;

  std::vector<double> differences = around.levels.empty() ? own.levels : around.levels;
  const double surface = fuzzy::quantile(differences, 0.5);
  for (double& level : differences) level = std::abs(level - surface);
  const double noise = 1.48 * fuzzy::quantile(differences, 0.5);
  differences = own.levels;
  for (double& level : differences) level = std::abs(level - surface);
  const double peak = fuzzy::quantile(differences, 0.99);

  // Half of the peak is where a blurred edge lies.
  const double threshold = peak > 4 * noise ? std::max(peak / 2, 3 * noise) : 0;
  std::vector<cv::Point> pixels;
  double difference = 0;
  for (std::size_t k = 0; k < own.places.size(); ++k) {
    if (differences[k] < threshold) continue;
    pixels.push_back(own.places[k]);
    difference += differences[k];
  }
  const cv::Size2f extent = cv::minAreaRect(pixels).size + cv::Size2f(step, step);
  finding.area = static_cast<double>(pixels.size()) * step * step;
  finding.length = std::max(extent.width, extent.height);
  // An ellipse's width for this area and length, which unlike the extent stays true for a curved line.
  finding.breadth = std::min<double>(std::min(extent.width, extent.height), 4 / CV_PI * finding.area / finding.length);
  finding.contrast = difference / static_cast<double>(pixels.size()) / std::max(surface, 0.01);
}

}  // namespace kilnsight
