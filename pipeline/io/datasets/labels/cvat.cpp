#include <algorithm>
#include <sstream>

#include "base/text.hpp"
#include "io/datasets/labels/xml.hpp"

namespace kilnsight {
namespace {

/// Of a list such as "1.5,2;3,4".
std::vector<double> listed_numbers(std::string text) {
  std::ranges::replace(text, ';', ',');
  std::vector<double> numbers;
  std::istringstream words(text);
  for (std::string word; std::getline(words, word, ',');) numbers.push_back(label_number(word));
  return numbers;
}

double attribute_number(pugi::xml_node node, const char* name) {
  if (!node.attribute(name)) throw InputError(fmt::format("<{}> has no '{}'", node.name(), name));
  return label_number(node.attribute(name).value());
}

void add_cvat_shape(pugi::xml_node shape, Annotation& annotation) {
  const auto point = [&](const char* x, const char* y) {
    return cv::Point2d(attribute_number(shape, x), attribute_number(shape, y));
  };
  const std::string_view type = shape.name();
  const std::string name = shape.attribute("label").value();
  const double degrees = label_number(shape.attribute("rotation").as_string("0"));
  const Corners points = paired(listed_numbers(shape.attribute("points").value()));
  if (type == "box") {
    annotation.add({name, box_corners(point("xtl", "ytl"), point("xbr", "ybr"), degrees)});
  } else if (type == "ellipse") {
    annotation.add({name, ellipse_corners(point("cx", "cy"), point("rx", "ry"), degrees)});
  } else if (type == "polygon" || type == "polyline") {
    annotation.add({name, points, type == "polyline"});
  } else if (type == "points" && !points.empty()) {
    for (const cv::Point2d each : points) annotation.add({name, {each}});
  } else if (type == "mask") {
    const cv::Size size = stated_size(attribute_number(shape, "width"), attribute_number(shape, "height"));
    const cv::Point2d corner = point("left", "top");
    if (!cv::Rect2d({}, cv::Size2d(annotation.size)).contains(corner)) throw InputError("it lies outside the image");
    annotation.add(
        {.name = name, .paint = run_painter(listed_numbers(shape.attribute("rle").value()), {corner, size})});
  } else if (type == "tag") {
    annotation.tags.push_back(class_name(name));
  } else {
    throw InputError(in_quotes(type) + " is not a shape that is read");
  }
}

}  // namespace

std::vector<Annotation> read_cvat(pugi::xml_node root) {
  if (root.child("track")) throw InputError("tracks are not read; export the task as 'CVAT for images'");
  std::vector<Annotation> annotations;
  for (const pugi::xml_node image : root.children("image")) {
    // The export of a project has a folder for each subset.
    const auto path = std::filesystem::path(image.attribute("subset").value()) / image.attribute("name").value();
    Annotation& annotation = annotations.emplace_back(Annotation{path});
    reading("image " + in_quotes(annotation.image), [&] {
      annotation.size = stated_size(attribute_number(image, "width"), attribute_number(image, "height"));
      for (const pugi::xml_node shape : image) add_cvat_shape(shape, annotation);
    });
  }
  return annotations;
}

}  // namespace kilnsight
