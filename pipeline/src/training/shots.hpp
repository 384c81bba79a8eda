#pragma once

#include <functional>
#include <span>
#include <vector>

#include "detection/capture_limits.hpp"
#include "kilnsight/pipeline/dataset.hpp"

namespace kilnsight {

/// One frame of a data set.
struct Shot {
  const Example* example = nullptr;
  int page = 0;
  /// The whole frame, and the part of it that the recipe inspects.
  cv::Size size;
  cv::Rect area;
  bool colour = false;
  features::Capture capture;
  std::uint64_t digest = 0;
  /// Whether a mask or marks say where its defects are.
  bool located = false;
  /// Equal for shots of one part, whether their names or their pixels say so.
  int part = 0;
  int fold = 0;

  int label() const { return example->label; }
  /// Whether some of its surface is known to be good.
  bool shows_good() const { return label() == kGood || located; }
};

/// A first look at every image of a data set.
struct Survey {
  std::vector<Shot> shots;
  CaptureLimits limits;
};

/// Warns of each image that cannot be read, and leaves it out. Throws InputError for a bad mask.
Survey survey(const Dataset& dataset, const Recipe& recipe, const Notify& warn);

/// Deals whole parts to at most `folds` folds, each class as evenly as it can. Returns how many folds got one.
int deal_folds(std::span<Shot> shots, int folds, int seed);

/// Calls `visit` with the index and the inspected area of each shot that is `wanted`, in parallel.
void for_each_frame(std::span<const Shot> shots, const CaptureOptions& options, const std::function<bool(int)>& wanted,
                    const std::function<void(int, const cv::Mat&)>& visit);

}  // namespace kilnsight
