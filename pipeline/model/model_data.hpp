#pragma once

#include "checks/capture_limits.hpp"
#include "checks/familiarity.hpp"
#include "checks/frame_sizes.hpp"
#include "detect/classifier.hpp"
#include "detect/surface.hpp"
#include "kilnsight/pipeline/model.hpp"

namespace kilnsight {

struct ModelData {
  std::string id;
  Recipe recipe;
  std::vector<std::string> classes;
  CaptureLimits limits;
  Familiarity familiarity;
  Classifier classifier;
  /// Those of each voter in turn.
  std::vector<Prototype> prototypes;
  Specimens specimens;
  std::vector<HeldOut> held_out;
  /// Of the training frames, sorted.
  std::vector<std::uint64_t> digests;

  /// Follows from the recipe and the limits; not stored.
  std::shared_ptr<const FeatureSet> features;
  /// Follows from the held-out images; not stored.
  FrameSizes frame_sizes;
};

std::uint64_t frame_digest(const cv::Mat& frame);

}  // namespace kilnsight
