#include "detect/defect_size.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

// In pixels. A larger fault is one, however ragged it is.
constexpr double kLargestCountedArea = 4000;

// The part's pixels in some cells, every `step`th each way.
struct PixelSample {
  std::vector<cv::Point> places;
  std::vector<cv::Vec3f> colours;

  PixelSample(const cv::Mat& frame, std::span<const cv::Range> spans, std::span<const cv::Point> cells, cv::Size size,
              int step) {
    const std::size_t most = cells.size() * cv::divUp(size.width, step) * cv::divUp(size.height, step);
    places.reserve(most);
    for (const cv::Point cell : cells) {
      const cv::Rect box = in_pixels({cell, cv::Size(1, 1)}, size) & cv::Rect({}, frame.size());
      for (int y = box.y; y < box.br().y; y += step) {
        for (int x = box.x, end = std::min(box.br().x, spans[y].end); x < end; x += step) {
          if (x >= spans[y].start) places.emplace_back(x, y);
        }
      }
    }
    colours.resize(places.size());
    std::ranges::transform(places, colours.begin(),
                           [&](cv::Point at) { return features::colour_at(frame, at.x, at.y); });
  }
};

std::vector<cv::Point> cells_around(std::span<const cv::Point> cells) {
  const cv::Rect tight = cv::boundingRect(std::vector(cells.begin(), cells.end()));
  const cv::Point origin = tight.tl() - cv::Point(1, 1);
  cv::Mat1b taken = cv::Mat1b::zeros(tight.size() + cv::Size(2, 2));
  for (const cv::Point cell : cells) taken(cell - origin) = 1;
  std::vector<cv::Point> around;
  for (const cv::Point cell : cells) {
    for (int k = 0; k < 9; ++k) {
      const cv::Point neighbour = cell + cv::Point(k % 3 - 1, k / 3 - 1);
      if (std::exchange(taken(neighbour - origin), 1) == 0) around.push_back(neighbour);
    }
  }
  return around;
}

// The sides of the least rectangle around some pixels, for which the first and last of each row are enough.
cv::Size2f extent_of(const std::vector<cv::Point>& pixels) {
  const cv::Rect box = cv::boundingRect(pixels);
  std::vector<cv::Range> rows(box.height, {box.br().x, box.x - 1});
  for (const cv::Point pixel : pixels) {
    cv::Range& row = rows[pixel.y - box.y];
    row = {std::min(row.start, pixel.x), std::max(row.end, pixel.x)};
  }
  std::vector<cv::Point> ends;
  for (int y = 0; y < box.height; ++y) {
    if (rows[y].start <= rows[y].end) ends.insert(ends.end(), {{y, rows[y].start}, {y, rows[y].end}});
  }
  return cv::minAreaRect(ends).size;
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

void measure_defect(const cv::Mat& frame, std::span<const cv::Range> spans, std::span<const cv::Point> cells,
                    cv::Size cell_size, Finding& finding) {
  // A hairline needs every pixel. What only a coarse level finds is wide, and some of its pixels are enough.
  constexpr int kFinestCell = 8;
  const double most_samples = cell_size.width > kFinestCell ? 2000 : 32'000;
  const int step = cvCeil(std::sqrt(static_cast<double>(cells.size()) * cell_size.area() / most_samples));
  const PixelSample own(frame, spans, cells, cell_size, step);
  const PixelSample around(frame, spans, cells_around(cells), cell_size, std::max(step, cell_size.width / 2));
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
  const cv::Size2f extent = extent_of(pixels) + cv::Size2f(step, step);
  finding.area = static_cast<double>(pixels.size()) * step * step;
  finding.length = std::max(extent.width, extent.height);

  finding.marks = finding.area < kLargestCountedArea ? count_marks(pixels, step) : 1;
  // An ellipse's width for this area and length, which unlike the extent stays true for a curved line.
  finding.breadth = std::min<double>(std::min(extent.width, extent.height), 4 / CV_PI * finding.area / finding.length);
  finding.contrast = difference / static_cast<double>(pixels.size()) / std::max(surface, 0.01);
}

}  // namespace kilnsight
