#include "io/datasets/labels/yolo_text.hpp"

#include <re2/re2.h>

#include <cmath>
#include <sstream>

#include "base/text.hpp"

namespace kilnsight {
namespace {

std::vector<double> line_numbers(const std::string& line) {
  std::vector<double> numbers;
  std::istringstream words(line.substr(0, line.find('#')));
  for (std::string word; words >> word;) {
    const std::optional<double> number = plain_number(word);
    if (!number) {
      throw InputError(in_quotes(word) + " is not a number; write decimals with a point, and spaces between numbers");
    }
    numbers.push_back(*number);
  }
  return numbers;
}

Shape yolo_shape(std::vector<double> numbers, const NumberedNames& names) {
  if (numbers.size() < 5 || numbers.size() % 2 == 0) {
    throw InputError(fmt::format("expected 'class x y width height' or 'class x1 y1 x2 y2 x3 y3 ...', not {} numbers",
                                 numbers.size()));
  }
  const double label = numbers.front();
  if (label != std::floor(label) || std::abs(label) > INT32_MAX || !names.contains(static_cast<int>(label))) {
    throw InputError(fmt::format("class {} is not among the data set's names", label));
  }
  numbers.erase(numbers.begin());
  // Labelling tools let a mark overhang the image a little.
  constexpr double kOverhang = 0.1;
  for (const double share : numbers) {
    if (share < -kOverhang || share > 1 + kOverhang)
      throw InputError(fmt::format("{} is outside the image; give shares of its size from 0 to 1, not pixels", share));
  }
  Shape shape{names.at(static_cast<int>(label)), paired(numbers)};
  if (shape.corners.size() == 2) {
    const cv::Point2d centre = shape.corners[0];
    const cv::Point2d half = shape.corners[1] / 2;
    if (half.x < 0 || half.y < 0) throw InputError("a box's width and height cannot be negative");
    shape.corners = box_corners(centre - half, centre + half);
  }
  return shape;
}

}  // namespace

bool starts_like_yolo(const std::string& text) {
  static const RE2 first_line(R"(^\s*\d+(\.0*)?([ \t,;]+-?[01]?\.?\d[\d.eE-]*){4})");
  return RE2::PartialMatch(text, first_line);
}

Annotation parse_yolo_labels(const std::string& text, const NumberedNames& names, const std::string& source) {
  Annotation annotation{.in_shares = true};
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    reading(fmt::format("{}:{}", source, number), [&] {
      if (std::vector<double> numbers = line_numbers(line); !numbers.empty())
        annotation.add(yolo_shape(std::move(numbers), names));
    });
  }
  return annotation;
}

NumberedNames yolo_names(const YamlValue& root, const std::string& source) {
  const auto list = std::ranges::find(root.as_map(), "names", &YamlValue::name);
  if (list == root.items.end() || list->items.empty()) {
    YamlValue{.place = source}.refuse("expected the classes, as in 'names: [crack, pinhole]'");
  }
  // A line of key points has the form of a polygon's.
  if (const auto pose = std::ranges::find(root.items, "kpt_shape", &YamlValue::name); pose != root.items.end())
    pose->refuse("poses are not read; export boxes or polygons");
  NumberedNames names;
  for (const YamlValue& item : list->items) {
    YamlValue key = item;
    key.kind = YamlValue::Kind::scalar;
    key.text = list->kind == YamlValue::Kind::map ? item.name : std::to_string(names.size());
    if (item.as_text().empty()) item.refuse("a class has no name");
    if (!names.emplace(key.as_integer({0}), item.text).second) item.refuse("given twice");
  }
  return names;
}

NumberedNames parse_name_list(const std::string& text) {
  NumberedNames names;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines >> std::ws, line);) names.emplace(names.size(), trimmed(line));
  return names;
}

}  // namespace kilnsight
