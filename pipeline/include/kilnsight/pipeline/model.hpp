#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "kilnsight/pipeline/evidence.hpp"
#include "kilnsight/pipeline/recipe.hpp"

namespace kilnsight {

struct Prototype {
  int label = 0;  ///< Index into Model::classes().
  /// The training patch nearest to it (8 bits, grey or BGR), the image it is from, and whether its defect was drawn.
  cv::Mat patch;
  std::string file;
  bool drawn = false;
};

/// Training cells (or images) of every class, kept so that the model can describe itself.
struct Specimens {
  std::vector<std::string> feature_names;
  std::vector<std::string> feature_meanings;
  cv::Mat features;             ///< One in each row, CV_32F, before normalisation.
  std::vector<int> labels;      ///< The class it was trained as.
  std::vector<int> verdicts;    ///< The class that the classifier gives it.
  std::vector<int> prototypes;  ///< Its nearest prototype.
};

/// A training image as judged by a classifier that never saw its part.
struct HeldOut {
  Evidence evidence;
  /// Equal for images of one part.
  int part = 0;
  /// Index into Model::classes(); the last class, `unknown`, for a drawn defect.
  int label = 0;
};

struct ModelData;

/// A trained model. Immutable, and cheap to copy.
class Model {
 public:
  explicit Model(ModelData data);

  /// Throws InputError, naming the file, if it is damaged or from a newer release.
  static Model load(const std::filesystem::path& file);
  static Model from_bytes(std::string_view bytes, const std::string& source);
  /// Writes the whole model or leaves the file as it was.
  void save(const std::filesystem::path& file) const;

  /// Eight hexadecimal digits, from the model's content.
  const std::string& id() const;
  const Recipe& recipe() const;
  /// "good", the trained defect classes, then "unknown".
  const std::vector<std::string>& classes() const;
  const std::vector<Prototype>& prototypes() const;
  const Specimens& specimens() const;
  const std::vector<HeldOut>& held_out() const;
  /// A sentence for each check that the model lacks, as one from an earlier release may. Show them wherever it is used.
  std::vector<std::string> cautions() const;
  /// Whether a frame with these very pixels was among the training images.
  bool trained_on(const cv::Mat& frame) const;

  const ModelData& data() const { return *data_; }

 private:
  std::shared_ptr<const ModelData> data_;
};

}  // namespace kilnsight
