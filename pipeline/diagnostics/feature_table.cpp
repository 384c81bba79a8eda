#include "base/csv.hpp"
#include "diagnostics/each_page.hpp"
#include "kilnsight/features/image_texture.hpp"

namespace kilnsight {

void write_feature_table(std::span<const ImageFile> images, const Recipe& recipe, const DiagnosticsOutput& output) {
  constexpr int kFloatDigits = 7;
  CsvRow header;
  header.text("file").text("folder");
  for (const features::Feature& feature : features::image_feature_labels(recipe.stages.image))
    header.text(feature.name);
  output.write(header.line());

  const auto feature_row = [&](const ImageFile& image, const std::string& name, const cv::Mat& frame) {
    CsvRow row;
    row.text(name).text(std::filesystem::absolute(image.path).lexically_normal().parent_path().filename().string());
    for (const float value : features::image_features(frame, recipe.stages.image)) row.number(value, kFloatDigits);
    return row.line();
  };
  for_each_page(images, recipe.capture, output, feature_row, output.write);
}

}  // namespace kilnsight
