#include "detect/defect_size.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

// In pixels. A larger fault is one, however ragged it is.
constexpr double kLargestCountedArea = 4000;

// The part's pixels in some cells, every `step`th each way.
struct PixelSample {
  std::vector<cv::Point> places;
  std::vector<cv::Vec3f> colours;

  PixelSample(const cv::Mat& frame, const features::Outline& outline, std::span<const cv::Point> cells, cv::Size size,
              int step) {
    const auto on_part = [&](cv::Point2f point) {
      return !outline.on_background || cv::pointPolygonTest(outline.corners, point, false) >= 0;
    };
    const auto holds = [&](cv::Rect box) {
      return on_part(box.tl()) && on_part(box.br()) && on_part(cv::Point(box.x, box.br().y)) &&
             on_part(cv::Point(box.br().x, box.y));
    };
    const bool all_on_part = holds(in_pixels(cv::boundingRect(std::vector(cells.begin(), cells.end())), size));
    for (const cv::Point cell : cells) {
      const cv::Rect box = in_pixels({cell, cv::Size(1, 1)}, size) & cv::Rect({}, frame.size());
      const bool whole = all_on_part || holds(box);
      for (int y = box.y; y < box.br().y; y += step) {
        for (int x = box.x; x < box.br().x; x += step) {
          if (!whole && !on_part(cv::Point(x, y))) continue;
          places.emplace_back(x, y);
          colours.push_back(features::colour_at(frame, x, y));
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

// Sound surface, and how far a pixel is from it.
struct Backdrop {
  cv::Vec3f colour;
  double noise = 0;

  explicit Backdrop(const std::vector<cv::Vec3f>& sample) {
    std::vector<float> values(sample.size());
    for (int channel = 0; channel < 3; ++channel) {
      std::ranges::transform(sample, values.begin(), [&](const cv::Vec3f& each) { return each[channel]; });
      colour[channel] = fuzzy::quantile(values, 0.5);
    }
    noise = 1.48 * fuzzy::quantile(distances(sample), 0.5);
  }

  float distance(const cv::Vec3f& other) const { return features::colour_distance(other, colour); }

  std::vector<float> distances(const std::vector<cv::Vec3f>& sample) const {
    std::vector<float> values(sample.size());
    std::ranges::transform(sample, values.begin(), [&](const cv::Vec3f& each) { return distance(each); });
    return values;
  }
};

// Whether a pixel is only the blur beside something twice as plain.
bool is_fringe(const cv::Mat& frame, cv::Point place, const Backdrop& backdrop) {
  constexpr int kRadius = 2;
  const auto distance_at = [&](cv::Point at) {
    return backdrop.distance(
        features::colour_at(frame, std::clamp(at.x, 0, frame.cols - 1), std::clamp(at.y, 0, frame.rows - 1)));
  };
  const float own = distance_at(place);
  for (int y = -kRadius; y <= kRadius; ++y) {
    for (int x = -kRadius; x <= kRadius; ++x) {
      if (distance_at(place + cv::Point(x, y)) > 2 * own) return true;
    }
  }
  return false;
}

// Pixels in neighbouring blocks belong to one mark, and a block with only a few of them holds noise.
int count_marks(const std::vector<cv::Point>& pixels, int step) {
  const int block = 4 * step;
  const cv::Rect box = cv::boundingRect(pixels);
  cv::Mat1b counts(cv::divUp(box.height, block), cv::divUp(box.width, block), std::uint8_t{0});
  std::uint8_t most = 0;
  for (const cv::Point pixel : pixels)
    most = std::max(most, ++counts((pixel.y - box.y) / block, (pixel.x - box.x) / block));
  cv::Mat labels;
  const int sparse = most / 4;
  return cv::connectedComponents(counts > sparse, labels) - 1;
}

}  // namespace

void measure_defect(const cv::Mat& frame, const features::Outline& outline, std::span<const cv::Point> cells,
                    cv::Size cell_size, Finding& finding) {
  constexpr double kMostSamples = 32'000;
  const int step = cvCeil(std::sqrt(static_cast<double>(cells.size()) * cell_size.area() / kMostSamples));
  const PixelSample own(frame, outline, cells, cell_size, step);
  const PixelSample around(frame, outline, cells_around(cells), cell_size, std::max(step, cell_size.width / 2));
  if (own.places.empty()) return;

  const Backdrop backdrop(around.places.empty() ? own.colours : around.colours);
  const std::vector<float> distances = backdrop.distances(own.colours);
  const double peak = fuzzy::quantile(distances, 0.99);
  // Half of the peak is where a blurred edge lies. A paler part counts too, as bare body does beside a black notch.
  const double core = peak > 4 * backdrop.noise ? std::max(peak / 2, 3 * backdrop.noise) : 0;
  const double pale = std::max(peak / 8, 5 * backdrop.noise);

  const double surface = features::luma_of(backdrop.colour);
  std::vector<cv::Point> pixels;
  double difference = 0;
  for (std::size_t k = 0; k < own.places.size(); ++k) {
    if (distances[k] < core && (distances[k] < pale || is_fringe(frame, own.places[k], backdrop))) continue;
    pixels.push_back(own.places[k]);
    difference += std::abs(features::luma_of(own.colours[k]) - surface);
  }
  const cv::Size2f extent = cv::minAreaRect(pixels).size + cv::Size2f(step, step);
  finding.area = static_cast<double>(pixels.size()) * step * step;
  finding.length = std::max(extent.width, extent.height);

  finding.marks = finding.area < kLargestCountedArea ? count_marks(pixels, step) : 1;
  // An ellipse's width for this area and length, which unlike the extent stays true for a curved line.
  finding.breadth = std::min<double>(std::min(extent.width, extent.height), 4 / CV_PI * finding.area / finding.length);
  finding.contrast = difference / static_cast<double>(pixels.size()) / std::max(surface, 0.01);
}

}  // namespace kilnsight
