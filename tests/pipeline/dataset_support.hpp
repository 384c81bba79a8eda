#pragma once

#include <opencv2/imgproc.hpp>

#include "input_support.hpp"
#include "kilnsight/pipeline/dataset.hpp"

namespace kilnsight::input_test {

class DataSets : public InFolder {
 protected:
  Dataset load(const std::string& below = "") const { return load_dataset({root / below}, recipe, warn); }

  /// Each example as "name class", with its mask's file name if it has one.
  static std::vector<std::string> listed(const Dataset& dataset) {
    std::vector<std::string> lines;
    for (const Example& example : dataset.examples) {
      lines.push_back(example.image.name + " " + dataset.classes.at(example.label));
      if (!example.mask.empty()) lines.back() += " " + example.mask.filename().string();
    }
    return lines;
  }

  /// An example's marks as "class x,y x,y ...", in pixels.
  static std::vector<std::string> marks_in_words(const Dataset& dataset, std::size_t example = 0) {
    std::vector<std::string> lines;
    for (const Mark& mark : dataset.examples.at(example).marks) {
      lines.push_back(dataset.classes.at(mark.label));
      for (const cv::Point2f at : mark.polygon)
        lines.back() += cv::format(" %.5g,%.5g", at.x * kFrame.width, at.y * kFrame.height);
    }
    return lines;
  }

  /// kBox in one value, on another.
  static cv::Mat painted(int type, const cv::Scalar& value, const cv::Scalar& ground = 0) {
    cv::Mat mask(kFrame, type, ground);
    mask(kBox) = value;
    return mask;
  }

  void put_pixels(const std::string& name, const cv::Mat& pixels) const { put(name, encoded(".png", pixels)); }

  /// A photograph or, where the name is a mask's, kBox in white.
  void put_image(const std::string& name) const {
    put_pixels(name, name.find("mask") == std::string::npos ? random_pixels(CV_8U, kFrame) : painted(CV_8U, 255));
  }

  static std::string labelme_box(const std::string& label, const std::string& image = "") {
    return R"({"imagePath": ")" + image + R"(", "shapes": [{"label": ")" + label +
           R"(", "shape_type": "rectangle", "points": [[10, 5], [30, 15]]}]})";
  }

  static inline const cv::Size kFrame{100, 50};
  static inline const cv::Rect kBox{10, 5, 20, 10};
  static constexpr const char* kHoleBox = "hole 10,5 30,5 30,15 10,15";
  Recipe recipe;
};

}  // namespace kilnsight::input_test
