#pragma once

#include "checks/check_set.hpp"
#include "detect/detector.hpp"
#include "kilnsight/pipeline/model.hpp"
#include "prints/prints.hpp"
#include "weights/weights.hpp"

namespace kilnsight {

/// A training image as judged by classifiers that never saw its part.
struct HeldOut {
  Evidence evidence;
  /// Equal for images of one part.
  int part = 0;
  /// Index into the classes; the last class, `unknown`, for a synthetic defect.
  int label = 0;
  /// False if it was labelled only because a model stopped it. Such defects may tighten a threshold, but prove nothing.
  bool fair = true;
};

/// Training cells of every class, kept so that the model can describe itself.
struct Specimens {
  cv::Mat features;             ///< Of the first detector, one cell in each row, CV_32F, before normalisation.
  std::vector<int> labels;      ///< The class it was trained as.
  std::vector<int> verdicts;    ///< The class that the classifier gives it.
  std::vector<int> prototypes;  ///< Its nearest prototype.
};

struct ModelData {
  std::string id;
  Recipe recipe;
  std::vector<std::string> classes;
  /// Whether to look for a part on a background.
  bool find_part = false;
  /// Whether its held-out synthetic defects are the faintest that a person would see, and not plain ones.
  bool faintest_probes = false;
  CheckSet checks;
  Prints prints;
  std::vector<Detector> detectors;
  /// If set, the last detector is the backbone's.
  std::optional<BackboneUse> backbone;
  /// Those of each detector's members in turn.
  std::vector<Prototype> prototypes;
  Specimens specimens;
  std::vector<HeldOut> held_out;
  /// Of the training frames, sorted.
  std::vector<std::int64_t> digests;

  int unknown() const { return static_cast<int>(classes.size()) - 1; }
};

/// A model's content is no part of the public API.
struct Model::Content : ModelData {};
Model make_model(ModelData data);

std::int64_t frame_digest(const cv::Mat& frame);

}  // namespace kilnsight
