#include "detect/surface.hpp"

#include <opencv2/imgproc.hpp>

#include "kilnsight/features/image_texture.hpp"

namespace kilnsight {

FeatureSet::FeatureSet(const Recipe& recipe, bool colour)
    : level(recipe.classifier.level), cells(recipe.stages.cell, colour), image_stages(recipe.stages.image) {
  if (level == Level::image) {
    names = features::image_feature_names(image_stages);
    meanings = features::image_feature_meanings(image_stages);
    return;
  }
  for (const features::CellFeature& feature : cells.features()) {
    names.push_back(feature.name);
    meanings.push_back(feature.meaning);
  }
}

Surface::Surface(const cv::Mat& frame, const features::Capture& capture, const FeatureSet& set)
    : set_(set),
      texture_(frame, capture, set.cells),
      inside_(texture_.inside()),
      cell_size_(features::kCellSize, features::kCellSize) {
  if (set.level == Level::cell) return;
  const cv::Rect part = cv::boundingRect(capture.outline.corners) & cv::Rect({}, frame.size());
  whole_image_ = features::image_features(frame(part), set.image_stages);
  inside_ = cv::Mat1b(1, 1, 255);
  cell_size_ = frame.size();
}

fuzzy::FloatRows Surface::describe(int row, cv::Range columns, fuzzy::FloatMatrix& scratch) const {
  if (set_.level == Level::image) {
    scratch = fuzzy::FloatVector::Map(whole_image_.data(), set_.size());
  } else {
    fuzzy::make_room(scratch, columns.size(), set_.cells.stride());
    texture_.describe(row, columns, scratch.data());
  }
  return scratch.topLeftCorner(columns.size(), set_.size());
}

fuzzy::FloatRows Surface::describe_own(int row, cv::Range columns, fuzzy::FloatMatrix& scratch) const {
  fuzzy::make_room(scratch, columns.size(), set_.cells.stride());
  texture_.describe_own(row, columns, scratch.data());
  return scratch.topLeftCorner(columns.size(), set_.cells.own_size());
}

fuzzy::FloatMatrix Surface::describe(std::span<const cv::Point> cells) const {
  fuzzy::FloatMatrix described(std::ssize(cells), set_.size());
  fuzzy::FloatMatrix scratch;
  for (int k = 0; k < described.rows(); ++k)
    described.row(k) = describe(cells[k].y, {cells[k].x, cells[k].x + 1}, scratch);
  return described;
}

}  // namespace kilnsight
