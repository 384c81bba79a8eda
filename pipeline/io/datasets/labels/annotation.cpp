#include "io/datasets/labels/annotation.hpp"

#include <numbers>
#include <numeric>
#include <opencv2/core.hpp>

#include "base/text.hpp"
#include "io/images/image_file.hpp"

namespace kilnsight {
namespace {

Corners turned_about(cv::Point2d centre, Corners offsets, double degrees) {
  const double angle = std::fmod(degrees, 360) * std::numbers::pi / 180;
  const cv::Matx22d turn(std::cos(angle), -std::sin(angle), std::sin(angle), std::cos(angle));
  for (cv::Point2d& corner : offsets) corner = centre + turn * corner;
  return offsets;
}

bool is_count(double number) { return number >= 0 && number <= kMaxImagePixels && number == std::floor(number); }

}  // namespace

void Annotation::add(Shape shape) {
  require_few_marks(shapes.size() + 1);
  shape.name = class_name(shape.name);
  if (shape.corners.empty() && !shape.paint) throw InputError("the shape has no points");
  shape.is_stroke = shape.is_stroke || shape.corners.size() < 3;
  shapes.push_back(std::move(shape));
}

void require_few_marks(std::size_t count) {
  constexpr std::size_t kMostMarks = 10'000;
  if (count > kMostMarks) throw InputError(fmt::format("more marks in one image than the limit of {}", kMostMarks));
}

std::string trimmed(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kSpaces)));
  return std::string(text.substr(0, text.find_last_not_of(kSpaces) + 1));
}

std::string class_name(std::string_view text) {
  constexpr std::size_t kLongestName = 255;
  std::string name = trimmed(text);
  if (name.empty()) throw InputError("a class has no name");
  if (name.size() > kLongestName)
    throw InputError(fmt::format("the name {} is longer than the limit of {} bytes", in_quotes(name), kLongestName));
  return name;
}

double label_number(std::string_view text) {
  const std::optional<double> number = plain_number(trimmed(text));
  if (!number) throw InputError(in_quotes(text) + " is not a number; write decimals with a point");
  return *number;
}

cv::Size stated_size(double width, double height) {
  if (!is_count(width) || !is_count(height) || !is_count(width * height))
    throw InputError(fmt::format("{} x {} is not the size of an image within the limit", width, height));
  return width * height == 0 ? cv::Size() : cv::Size(static_cast<int>(width), static_cast<int>(height));
}

Corners paired(const std::vector<double>& numbers) {
  if (numbers.size() % 2 != 0) throw InputError("a point has an x but no y");
  Corners corners;
  for (std::size_t i = 0; i < numbers.size(); i += 2) corners.emplace_back(numbers[i], numbers[i + 1]);
  return corners;
}

Corners box_corners(cv::Point2d one, cv::Point2d other, double degrees) {
  const cv::Point2d half = (other - one) / 2;
  const cv::Point2d across(half.x, -half.y);
  return turned_about(one + half, {-half, across, half, -across}, degrees);
}

Corners ellipse_corners(cv::Point2d centre, cv::Size2d radii, double degrees) {
  constexpr int kSides = 48;
  Corners offsets;
  for (int side = 0; side < kSides; ++side) {
    const double angle = 2 * std::numbers::pi * side / kSides;
    offsets.emplace_back(radii.width * std::cos(angle), radii.height * std::sin(angle));
  }
  return turned_about(centre, std::move(offsets), degrees);
}

std::function<Patch()> run_painter(std::vector<double> runs, cv::Rect area) {
  if (area.empty() || !std::ranges::all_of(runs, is_count) || std::reduce(runs.begin(), runs.end()) != area.area())
    throw InputError("the mask's run lengths do not add up to its size");
  if (runs.size() % 2 != 0) runs.pop_back();
  return [runs = std::move(runs), area]() -> Patch {
    if (runs.empty()) return {};
    // Only the rows from the first painted pixel to the last.
    const int top = static_cast<int>(runs.front()) / area.width;
    const int bottom = cvCeil(std::reduce(runs.begin(), runs.end()) / area.width);
    cv::Mat pixels = cv::Mat::zeros(bottom - top, area.width, CV_8U);
    int at = -top * area.width;
    for (std::size_t i = 0; i < runs.size(); at += static_cast<int>(runs[i++])) {
      if (i % 2 != 0) std::fill_n(pixels.data + at, static_cast<int>(runs[i]), 1);
    }
    return {pixels, area.tl() + cv::Point(0, top)};
  };
}

void refuse_label_form() {
  throw InputError(
      "these labels are in a form that is not read; export them as COCO, Pascal VOC, YOLO or masks, and move this file "
      "out of the data set");
}

}  // namespace kilnsight
