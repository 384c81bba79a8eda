#pragma once

#include <functional>
#include <map>
#include <span>

#include "checks/check.hpp"
#include "kilnsight/features/descriptor.hpp"
#include "kilnsight/features/image_pyramid.hpp"
#include "kilnsight/pipeline/dataset.hpp"
#include "prints/prints.hpp"
#include "train/progress.hpp"
#include "train/synthesis/surface_look.hpp"

namespace kilnsight {

/// Under the second, the images must hold enough surface, and the unmarked surface of defective ones counts as good.
inline constexpr int kLeastGoodImages = 5;
inline constexpr int kEnoughGoodImages = 10;

/// One frame of a data set, without its pixels at full resolution.
struct TrainingFrame {
  const Example* example = nullptr;
  int page = 0;
  /// The part of the frame that the recipe inspects.
  cv::Rect area;
  Observation seen;
  SurfaceLook look;
  std::int64_t digest = 0;
  /// Whether a mask or marks say where its defects are.
  bool located = false;
  /// False if it was labelled only because a model stopped it.
  bool fair = true;
  /// Equal for frames of one part, whether their names or their pixels say so.
  int part = 0;
  int fold = 0;
  /// Of a good frame: its print's thumbnail in 16-bit floats, its shade if it has one, and what its face adds to that.
  cv::Mat thumbnail;
  std::string shade;
  features::Lab tint;
  /// The faces that it is compared with; null if the product has none.
  const Prints* prints = nullptr;
  /// Its first coarse level, without its print, if `keep_coarse_levels` has kept that.
  features::ImagePyramid::Level coarse;

  int label() const { return example->label; }
  bool good() const { return label() == kGood; }
  /// The shorter side of the part, in pixels.
  double part_width() const {
    return std::min(seen.capture.outline.pose.size.width, seen.capture.outline.pose.size.height);
  }
  /// Whether some of its surface is known to be good.
  bool shows_good() const { return good() || located; }
  cv::Mat without_print(const cv::Mat& pixels) const {
    return prints != nullptr ? prints->without_print(pixels, seen) : pixels;
  }
};

/// For each class in a frame's mask, its pixels in the inspected area as 255.
std::map<int, cv::Mat> masks_by_class(const TrainingFrame& frame);

/// How many of the descriptor's cells lie on frames that show good surface.
double good_cells(std::span<const TrainingFrame> frames, const features::Descriptor& descriptor);

/// Whether this is a coarse level of the pyramid with few such cells, which a long descent would learn by heart.
bool is_scarce(std::span<const TrainingFrame> frames, const features::Descriptor& descriptor);

/// Calls `visit` for each index below `count`, in parallel, and takes a step of `progress` for each. A thread finishes
/// one step before it starts another, which bounds memory.
void for_each_step(std::size_t count, ProgressMeter& progress, const std::function<void(std::size_t)>& visit);

/// The inspected pixels of a frame, evenly lit. Throws InputError.
cv::Mat read_pixels(const TrainingFrame& frame, const CaptureOptions& options);

/// As `for_each_step`, with the index and those pixels of each frame that is `wanted`.
void for_each_frame(std::span<const TrainingFrame> frames, const CaptureOptions& options, ProgressMeter& progress,
                    const std::function<bool(int)>& wanted, const std::function<void(int, const cv::Mat&)>& visit);

/// The same with a level of each frame's pyramid, without its print.
void for_each_level(std::span<const TrainingFrame> frames, int reduction, const CaptureOptions& options,
                    ProgressMeter& progress, const std::function<bool(int)>& wanted,
                    const std::function<void(int, const features::ImagePyramid::Level&)>& visit);

/// Spares the many passes over the coarse levels their decoding, unless that would take much memory.
void keep_coarse_levels(std::span<TrainingFrame> frames, const CaptureOptions& options, ProgressMeter& progress);

}  // namespace kilnsight
