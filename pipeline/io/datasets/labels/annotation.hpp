#pragma once

#include <fmt/core.h>

#include <functional>
#include <opencv2/core/mat.hpp>

#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/names.hpp"

// What every form of label is read into. All of it throws InputError.
namespace kilnsight {

inline constexpr std::size_t kMaxLabelDepth = 32;

/// In pixels, from the top left corner of the first.
using Corners = std::vector<cv::Point2d>;

/// Painted pixels, and where the first lies in the image.
struct Patch {
  cv::Mat pixels;
  cv::Point origin;
};

struct Shape {
  std::string name;
  Corners corners;
  /// A line through the corners, or a dot at the only one, and not the area within them.
  bool is_stroke = false;
  /// In place of corners. A few bytes can describe many pixels, so they are only made for an image that exists.
  std::function<Patch()> paint;
};

/// What a label file says of one image.
struct Annotation {
  /// The image's path and size, if the file states them.
  std::string image;
  cv::Size size;
  /// Whether corners are shares of the image's size, and not pixels.
  bool in_shares = false;
  std::vector<Shape> shapes;
  /// Labels of the image as a whole.
  Names tags;

  void add(Shape shape);
};

/// What a label file holds.
struct Annotations {
  std::vector<Annotation> images;
  /// Whether its form has a file for each image, named after it.
  bool one_for_each_image = false;
};

/// Runs `read`, and puts `place` before the message of any InputError.
template <class Read>
auto reading(const std::string& place, const Read& read) try {
  return read();
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", place, error.what()));
}

/// Holds the marks of one image to their limit.
void require_few_marks(std::size_t count);

std::string trimmed(std::string_view text);

/// Trimmed, and neither empty nor longer than a name can be.
std::string class_name(std::string_view text);

/// The number that the text spells, between any spaces.
double label_number(std::string_view text);

/// Empty if either side is 0, which tools write when they do not know.
cv::Size stated_size(double width, double height);

/// From x and y in turn.
Corners paired(const std::vector<double>& numbers);

/// From two opposite corners. Turns are clockwise about the centre.
Corners box_corners(cv::Point2d one, cv::Point2d other, double degrees = 0);
Corners ellipse_corners(cv::Point2d centre, cv::Size2d radii, double degrees = 0);

/// Paints the lengths of runs that go along the rows of `area`, of which the first is unpainted.
std::function<Patch()> run_painter(std::vector<double> runs, cv::Rect area);

/// For labels in a form that is not read.
[[noreturn]] void refuse_label_form();

}  // namespace kilnsight
