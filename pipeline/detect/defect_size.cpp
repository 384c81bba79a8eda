#include "detect/defect_size.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "kilnsight/features/pixels.hpp"
#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {
namespace {

// In pixels. A larger fault is one, however ragged it is.
constexpr double kLargestCountedArea = 4000;

// The part's pixels in some cells, every `step`th each way.
std::vector<cv::Point> sample_places(std::span<const cv::Range> spans, std::span<const cv::Point> cells, cv::Size size,
                                     int step) {
  std::vector<cv::Point> places(cells.size() * cv::divUp(size.width, step) * cv::divUp(size.height, step));
  auto next = places.begin();
  for (const cv::Point cell : cells) {
    const cv::Rect box = in_pixels({cell, cv::Size(1, 1)}, size);
    if (box.x < 0 || box.y < 0) continue;
    for (int y = box.y; y < std::min<int>(box.br().y, std::ssize(spans)); y += step) {
      const int first = box.x + cv::divUp(std::max(0, spans[y].start - box.x), step) * step;
      for (int x = first, end = std::min(box.br().x, spans[y].end); x < end; x += step) *next++ = {x, y};
    }
  }
  places.erase(next, places.end());
  return places;
}

// Blue, green and red from 0 to 1, with a row for each place.
using Colours = Eigen::Array<float, Eigen::Dynamic, 3>;

template <class Pixel>
Colours colours_of(const cv::Mat& frame, std::span<const cv::Point> places) {
  const int channels = frame.channels();
  const int green = channels / 2;
  Colours colours(places.size(), 3);
  for (Eigen::Index k = 0; k < colours.rows(); ++k) {
    constexpr Eigen::Index kAhead = 128;
    const cv::Point later = places[std::min(k + kAhead, colours.rows() - 1)];
    features::prefetch_pixel(frame, later.x, later.y);
    const Pixel* pixel = frame.ptr<Pixel>(places[k].y) + places[k].x * channels;
    colours(k, 0) = pixel[0];
    colours(k, 1) = pixel[green];
    colours(k, 2) = pixel[channels - 1];
  }
  colours *= 1.0F / std::numeric_limits<Pixel>::max();
  return colours;
}

Colours colours_at(const cv::Mat& frame, std::span<const cv::Point> places) {
  return frame.depth() == CV_8U ? colours_of<std::uint8_t>(frame, places) : colours_of<std::uint16_t>(frame, places);
}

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

  explicit Backdrop(const Colours& sample) {
    for (int channel = 0; channel < 3; ++channel) colour[channel] = fuzzy::quantile(sample.col(channel), 0.5);
    noise = 1.48 * fuzzy::quantile(distances(sample), 0.5);
  }

  // As features::colour_distance.
  Eigen::ArrayXf distances(const Colours& sample) const {
    const auto squares = [&](int channel) { return (sample.col(channel) - colour[channel]).square(); };
    return ((squares(0) + squares(1) + squares(2)) / 3).sqrt();
  }
};

// Whether a pixel is only the blur beside something twice as plain.
bool is_fringe(const cv::Mat& frame, cv::Point place, const Backdrop& backdrop) {
  constexpr int kRadius = 2;
  const auto squared_distance = [&](int x, int y) {
    const cv::Vec3f difference = features::colour_at(frame, x, y) - backdrop.colour;
    return difference.dot(difference);
  };
  const float plain = 4 * squared_distance(place.x, place.y);
  for (int y = std::max(0, place.y - kRadius); y <= std::min(place.y + kRadius, frame.rows - 1); ++y) {
    for (int x = std::max(0, place.x - kRadius); x <= std::min(place.x + kRadius, frame.cols - 1); ++x) {
      if (squared_distance(x, y) > plain) return true;
    }
  }
  return false;
}

// The 99th percentile. A heap of the greatest turns most values away with one comparison.
float nearly_greatest(const Eigen::ArrayXf& values) {
  std::vector<float> greatest(values.size() - std::lround(0.99 * static_cast<double>(values.size() - 1)));
  std::partial_sort_copy(values.begin(), values.end(), greatest.begin(), greatest.end(), std::greater());
  return greatest.back();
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
                    cv::Size cell_size, int reduction, Finding& finding) {
  // A hairline needs every pixel. What only a coarse level finds is wide, and some of its pixels are enough.
  const double most_samples = reduction > 1 ? 2000 : 32'000;
  const int step = cvCeil(std::sqrt(static_cast<double>(cells.size()) * cell_size.area() / most_samples));
  const std::vector<cv::Point> places = sample_places(spans, cells, cell_size, step);
  if (places.empty()) return;
  const std::vector<cv::Point> around =
      sample_places(spans, cells_around(cells), cell_size, std::max(step, cell_size.width / 2));

  const Colours colours = colours_at(frame, places);
  const Backdrop backdrop(around.empty() ? colours : colours_at(frame, around));
  const Eigen::ArrayXf distances = backdrop.distances(colours);
  const double peak = nearly_greatest(distances);
  // Half of the peak is where a blurred edge lies. A paler part counts too, as bare body does beside a black notch.
  const double core = peak > 4 * backdrop.noise ? std::max(peak / 2, 3 * backdrop.noise) : 0;
  const double pale = std::max(peak / 8, 5 * backdrop.noise);

  const double surface = features::luma_of(backdrop.colour);
  std::vector<cv::Point> pixels;
  double difference = 0;
  pixels.reserve(places.size());
  for (Eigen::Index k = 0; k < distances.size(); ++k) {
    if (distances[k] < core && (distances[k] < pale || is_fringe(frame, places[k], backdrop))) continue;
    pixels.push_back(places[k]);
    difference += std::abs(features::luma_of(colours.row(k)) - surface);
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
