#include "io/datasets/yolo_text.hpp"

#include <fmt/core.h>

#include <cmath>
#include <sstream>

#include "base/text.hpp"
#include "config/yaml.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

std::vector<double> label_numbers(const std::string& line) {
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

Mark mark_from_numbers(const std::vector<double>& numbers, const std::map<int, std::string>& names) {
  if (numbers.size() < 5 || numbers.size() % 2 == 0) {
    throw InputError(fmt::format("expected 'class x y width height' or 'class x1 y1 x2 y2 x3 y3 ...', not {} numbers",
                                 numbers.size()));
  }
  const double label = numbers.front();
  if (label != std::floor(label) || std::abs(label) > INT32_MAX || !names.contains(static_cast<int>(label))) {
    throw InputError(fmt::format("class {} is not among the data set's names", label));
  }
  // Labelling tools let a mark overhang the image a little.
  constexpr double kOverhang = 0.1;
  Mark mark{.label = static_cast<int>(label)};
  for (std::size_t i = 1; i < numbers.size(); i += 2) {
    for (const double share : {numbers[i], numbers[i + 1]}) {
      if (share < -kOverhang || share > 1 + kOverhang) {
        throw InputError(
            fmt::format("{} is outside the image; give shares of its size from 0 to 1, not pixels", share));
      }
    }
    mark.polygon.emplace_back(numbers[i], numbers[i + 1]);
  }
  if (mark.polygon.size() == 2) {
    const cv::Point2f centre = mark.polygon[0];
    const cv::Point2f half = mark.polygon[1] / 2;
    if (half.x < 0 || half.y < 0) throw InputError("a box's width and height cannot be negative");
    const cv::Point2f across(half.x, -half.y);
    mark.polygon = {centre - half, centre + across, centre + half, centre - across};
  }
  return mark;
}

}  // namespace

std::vector<Mark> parse_yolo_labels(const std::string& text, const std::map<int, std::string>& names,
                                    const std::string& source) {
  std::vector<Mark> marks;
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    try {
      const std::vector<double> numbers = label_numbers(line);
      if (!numbers.empty()) marks.push_back(mark_from_numbers(numbers, names));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", source, number, error.what()));
    }
  }
  return marks;
}

std::map<int, std::string> parse_yolo_names(const std::string& yaml, const std::string& source) {
  const YamlValue root = parse_yaml(yaml, source);
  const auto list = std::ranges::find(root.as_map(), "names", &YamlValue::name);
  if (list == root.items.end() || list->items.empty()) {
    YamlValue{.place = source}.refuse("expected the classes, as in 'names: [crack, pinhole]'");
  }
  std::map<int, std::string> names;
  for (const YamlValue& item : list->items) {
    YamlValue key = item;
    key.kind = YamlValue::Kind::scalar;
    key.text = list->kind == YamlValue::Kind::map ? item.name : std::to_string(names.size());
    if (item.as_text().empty()) item.refuse("a class has no name");
    if (!names.emplace(key.as_integer({0}), item.text).second) item.refuse("given twice");
  }
  return names;
}

}  // namespace kilnsight
