#include <openssl/evp.h>

#include <opencv2/core.hpp>

#include "base/text.hpp"
#include "io/datasets/labels/json.hpp"
#include "io/images/image_file.hpp"

namespace kilnsight {
namespace {

using nlohmann::json;

/// A mask is a PNG in base64 that starts at the first of the shape's two points.
std::function<Patch()> png_painter(const std::string& base64, cv::Point2d corner) {
  std::string bytes(base64.size(), '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<uchar*>(bytes.data()),
                                   reinterpret_cast<const uchar*>(base64.data()), static_cast<int>(base64.size()));
  if (size < 0) throw InputError("'mask' is not base64");
  bytes.resize(size);
  return [bytes = std::move(bytes), corner]() -> Patch {
    const cv::Mat pixels = decode_frames(bytes, {.bit_depth = 16}).front();
    if (pixels.channels() != 1) throw InputError("a shape's mask is in colour");
    return {pixels > 0, corner};
  };
}

void add_labelme_shape(const json& shape, Annotation& annotation) {
  const std::string name = json_text(shape, "label");
  const std::string type = json_member(shape, "shape_type").is_null() ? "polygon" : json_text(shape, "shape_type");
  Corners points;
  for (const json& point : json_list(shape, "points")) {
    const std::vector<double> numbers = json_numbers(point);
    if (numbers.size() != 2) throw InputError("a point must be [x, y]");
    points.emplace_back(numbers[0], numbers[1]);
  }

  const bool has_two = points.size() == 2;
  if (type == "rectangle" && has_two) {
    annotation.add({name, box_corners(points[0], points[1])});
  } else if (type == "circle" && has_two) {
    const double radius = cv::norm(points[1] - points[0]);
    annotation.add({name, ellipse_corners(points[0], {radius, radius})});
  } else if (type == "mask" && has_two) {
    annotation.add({.name = name, .paint = png_painter(json_text(shape, "mask"), points[0])});
  } else if (type == "line" || type == "linestrip") {
    annotation.add({name, points, /*is_stroke=*/true});
  } else if ((type == "point" || type == "points") && !points.empty()) {
    for (const cv::Point2d point : points) annotation.add({name, {point}});
  } else if (type == "polygon" ||
             (points.size() == 4 && (type == "rectangle" || type == "oriented_rectangle" || type == "rotation"))) {
    annotation.add({name, points});
  } else {
    throw InputError(fmt::format("a {} of {} points is not a shape that is read", in_quotes(type), points.size()));
  }
}

}  // namespace

Annotation read_labelme(const json& file) {
  Annotation annotation{.size = stated_size(json_number(file, "imageWidth"), json_number(file, "imageHeight"))};
  if (json_member(file, "imagePath").is_string()) annotation.image = json_text(file, "imagePath");
  for (int number = 0; const json& shape : json_list(file, "shapes"))
    reading(fmt::format("shape {}", ++number), [&] { add_labelme_shape(shape, annotation); });
  for (const auto& flag : json_member(file, "flags").items()) {
    if (flag.value() == true) annotation.tags.push_back(class_name(flag.key()));
  }
  return annotation;
}

}  // namespace kilnsight
