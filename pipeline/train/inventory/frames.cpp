#include "train/inventory/frames.hpp"

#include <malloc.h>
#include <tbb/parallel_for.h>

#include <opencv2/core.hpp>

#include "base/isolated.hpp"
#include "detect/detector.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight {
namespace {

cv::Mat inspected_pixels(const std::vector<cv::Mat>& pages, const TrainingFrame& frame, const CaptureOptions& options) {
  if (frame.page >= std::ssize(pages) || pages[frame.page].size() != frame.seen.size)
    throw InputError(frame.example->image.path, "the file changed during training");
  return evenly_lit(pages[frame.page], options)(frame.area);
}

}  // namespace

std::map<int, cv::Mat> masks_by_class(const TrainingFrame& frame) {
  const cv::Mat labels = read_mask(*frame.example, frame.seen.size)(frame.area);
  std::map<int, cv::Mat> masks{{frame.label(), labels == frame.label()}};
  for (const auto& [colour, label] : frame.example->palette.classes) {
    if (label != kGood && !masks.contains(label)) masks[label] = labels == label;
  }
  return masks;
}

double good_cells(std::span<const TrainingFrame> frames, const features::Descriptor& descriptor) {
  double cells = 0;
  for (const TrainingFrame& frame : frames) {
    const double pixels = frame.seen.capture.outline.pose.size.area() / std::pow(descriptor.reduction, 2);
    if (frame.shows_good()) cells += pixels / descriptor.cell_size(frame.area.size()).area();
  }
  return cells;
}

bool is_scarce(std::span<const TrainingFrame> frames, const features::Descriptor& descriptor) {
  constexpr double kEnoughCells = 18000;
  return descriptor.reduction > 1 && good_cells(frames, descriptor) < kEnoughCells;
}

void for_each_step(std::size_t count, ProgressMeter& progress, const std::function<void(std::size_t)>& visit) {
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
    run_isolated([&] { visit(index); });
    progress.step();
  });
  // The next pass needs blocks of other sizes, which would come on top of those that this one freed.
  malloc_trim(0);
}

cv::Mat read_pixels(const TrainingFrame& frame, const CaptureOptions& options) {
  return inspected_pixels(read_frames(frame.example->image.path, options), frame, options);
}

void for_each_frame(std::span<const TrainingFrame> frames, const CaptureOptions& options, ProgressMeter& progress,
                    const std::function<bool(int)>& wanted, const std::function<void(int, const cv::Mat&)>& visit) {
  for_each_step(frames.size(), progress, [&](std::size_t first) {
    const Example* example = frames[first].example;
    if (first > 0 && frames[first - 1].example == example) return;
    std::vector<cv::Mat> pages;
    for (auto index = static_cast<int>(first); index < std::ssize(frames) && frames[index].example == example;
         ++index) {
      if (!wanted(index)) continue;
      if (pages.empty()) pages = read_frames(example->image.path, options);
      visit(index, inspected_pixels(pages, frames[index], options));
    }
  });
}

void for_each_level(std::span<const TrainingFrame> frames, int reduction, const CaptureOptions& options,
                    ProgressMeter& progress, const std::function<bool(int)>& wanted,
                    const std::function<void(int, const features::ImagePyramid::Level&)>& visit) {
  const int first_step = reduction % kPyramidStep == 0 ? kPyramidStep : 1;
  const auto visit_from = [&](int index, const features::ImagePyramid::Level& first) {
    visit(index, features::ImagePyramid(first.frame, first.capture).at(reduction / first_step));
  };
  if (first_step > 1 && !frames.front().coarse.frame.empty()) {
    return for_each_step(frames.size(), progress, [&](std::size_t index) {
      if (wanted(static_cast<int>(index))) visit_from(static_cast<int>(index), frames[index].coarse);
    });
  }
  for_each_frame(frames, options, progress, wanted, [&](int index, const cv::Mat& pixels) {
    visit_from(index,
               features::ImagePyramid(frames[index].without_print(pixels), frames[index].seen.capture).at(first_step));
  });
}

void keep_coarse_levels(std::span<TrainingFrame> frames, const CaptureOptions& options, ProgressMeter& progress) {
  constexpr double kMostValues = 80e6;
  double values = 0;
  for (const TrainingFrame& frame : frames)
    values += frame.area.area() * (frame.seen.colour ? 3.0 : 1.0) / (kPyramidStep * kPyramidStep);
  if (values > kMostValues) return;
  for_each_level(
      frames, kPyramidStep, options, progress, [](int) { return true; },
      [&](int index, const features::ImagePyramid::Level& level) { frames[index].coarse = level; });
}

}  // namespace kilnsight
