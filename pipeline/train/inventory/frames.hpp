#pragma once

#include <functional>
#include <span>

#include "kilnsight/features/capture.hpp"
#include "kilnsight/features/frame_integrity.hpp"
#include "kilnsight/pipeline/dataset.hpp"

namespace kilnsight {

inline constexpr int kLeastGoodImages = 10;

/// One frame of a data set.
struct Shot {
  const Example* example = nullptr;
  int page = 0;
  /// The whole frame, and the part of it that the recipe inspects.
  cv::Size size;
  cv::Rect area;
  bool colour = false;
  features::Capture capture;
  features::FrameIntegrity integrity;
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

/// Calls `visit` for each index below `count`, in parallel. A thread finishes one image before it starts another, which
/// bounds memory.
void for_each_image(std::size_t count, const std::function<void(std::size_t)>& visit);

/// Calls `visit` with the index and the inspected area of each shot that is `wanted`, in parallel.
void for_each_frame(std::span<const Shot> shots, const CaptureOptions& options, const std::function<bool(int)>& wanted,
                    const std::function<void(int, const cv::Mat&)>& visit);

}  // namespace kilnsight
