#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "kilnsight/features/capture.hpp"

namespace kilnsight::features {

struct Feature {
  std::string name;
  /// In a quality engineer's words.
  std::string meaning;
};

/// A frame as a descriptor sees it: a grid of cells, each with a vector of features. The cells cover the whole frame,
/// so the last ones may reach past it.
class FeatureMap {
 public:
  virtual ~FeatureMap() = default;

  /// Writes the features of the cells `columns` of a row, Descriptor::stride floats apart.
  virtual void describe(int row, cv::Range columns, float* features) const = 0;

  /// A cell's cheap features as they are stored: each is its value over Descriptor::kStepsInUnit, less the signature's.
  /// The cell must be inside, and the next ones follow it Descriptor::signature_size values apart.
  virtual const std::int16_t* cheap_values(int /*row*/, int /*column*/) const { return nullptr; }

  /// A quantile of each cheap feature, over a sample of the cells that are inside.
  virtual std::vector<float> cheap_quantiles(double /*share*/) const { return {}; }

  /// In the pixels that the descriptor was given.
  cv::Size cell_size;
  /// Non-zero for each cell that holds some of the part.
  cv::Mat1b inside;
  /// The surface as a whole, in Descriptor::signature_size values.
  std::vector<float> signature;
};

/// Turns frames into feature maps. Immutable once made, so any number of threads may share one.
class Descriptor {
 public:
  static constexpr float kStepsInUnit = 1024;

  virtual ~Descriptor() = default;

  /// The descriptor must outlive the map.
  virtual std::unique_ptr<FeatureMap> map(const cv::Mat& frame, const Capture& capture) const = 0;

  int size() const { return static_cast<int>(features.size()); }
  bool has_one_cell() const { return cell_side == 0; }
  cv::Size cell_size(cv::Size frame) const { return has_one_cell() ? frame : cv::Size(cell_side, cell_side); }

  std::vector<Feature> features;
  /// The features that say one thing, such as a measure in a cell and in its neighbourhoods.
  std::vector<std::vector<int>> families;
  /// How many of the first features cost far less than the rest; zero if none do.
  int cheap_features = 0;
  /// Floats from one cell's features to the next one's, which leaves room for whole vectors.
  int stride = 0;
  int signature_size = 0;
  /// It is given the frame at this level of an ImagePyramid.
  int reduction = 1;
  /// In that level's pixels; zero if the whole frame is one cell.
  int cell_side = 0;
  /// Whether its features were learned on other images, so that distance from good surface alone shows a defect.
  bool pretrained = false;
  /// Of each stage. One rises whenever its values change, so that a model is never fed other features than it learned.
  std::map<std::string, int> versions;

 protected:
  /// Features whose names agree up to any dot form a family.
  void set_features(std::vector<Feature> all);
};

/// The columns and rows of cells that cover a frame.
inline cv::Size cell_grid(cv::Size frame, cv::Size cell) {
  return {(frame.width + cell.width - 1) / cell.width, (frame.height + cell.height - 1) / cell.height};
}

const std::vector<std::string>& texture_stage_names();

/// The texture of each 8 px cell and of its neighbourhood. Without `colour`, chroma is left out.
/// Throws std::invalid_argument for an unknown stage.
std::shared_ptr<const Descriptor> texture_descriptor(const std::vector<std::string>& stages, bool colour,
                                                     int reduction = 1);

/// The `image_features` of the whole part as one cell, with the signature that `texture` gives.
std::shared_ptr<const Descriptor> global_descriptor(const std::vector<std::string>& stages,
                                                    std::shared_ptr<const Descriptor> texture);

}  // namespace kilnsight::features
