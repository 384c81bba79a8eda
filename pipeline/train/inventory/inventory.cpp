#include "train/inventory/inventory.hpp"

#include <fmt/core.h>

#include <map>
#include <opencv2/core.hpp>
#include <set>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "evaluate/recommendation.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "model/model_data.hpp"
#include "train/inventory/duplicates.hpp"
#include "train/inventory/frames.hpp"
#include "train/inventory/groups.hpp"

namespace kilnsight {
namespace {

struct FirstLook {
  std::vector<TrainingFrame> pages;
  std::vector<Fingerprint> fingerprints;
  std::string problem;
};

void add_thumbnail(const cv::Mat& pixels, const Recipe& recipe, TrainingFrame& frame) {
  if (const auto corners = frame.seen.corners(); corners && frame.good() && recipe.prints.find)
    features::print_thumbnail(pixels, *corners).convertTo(frame.thumbnail, CV_16F);
}

FirstLook look_at(const Example& example, const Recipe& recipe) {
  const CaptureOptions& options = recipe.capture;
  std::vector<cv::Mat> pages;
  try {
    pages = read_frames(example.image.path, options);
  } catch (const InputError& error) {
    return {.problem = error.what()};
  }
  FirstLook look;
  for (const cv::Mat& pixels : pages) {
    TrainingFrame frame{.example = &example, .page = static_cast<int>(look.pages.size())};
    cv::Mat lit;
    try {
      frame.area = inspected_area(pixels.size(), options);
      lit = evenly_lit(pixels, options);
    } catch (const InputError& error) {
      return {.problem = InputError(example.image.path, error.what()).what()};
    }
    frame.seen = observe(pixels, lit, frame.area, recipe, options.find_part);
    frame.seen.integrity.digest = {};
    frame.look = SurfaceLook::measure(lit(frame.area), frame.seen.capture);
    add_thumbnail(lit(frame.area), recipe, frame);
    frame.fair = !chosen_by_review(example.image.path);
    frame.digest = frame_digest(pixels);
    frame.located = !example.marks.empty() || !read_mask(example, pixels.size()).empty();
    look.pages.push_back(std::move(frame));
    look.fingerprints.push_back(features::fingerprint(pixels));
  }
  return look;
}

// Where few images show a background, those few were mistaken: a dark band or a shadow is surface too. Where most
// outlines leave much out, that would go unseen. Either way, the whole frame is inspected.
void settle_outlines(Inventory& found, const Recipe& recipe, const Notify& warn, ProgressMeter& progress) {
  const auto on_background = [&](int frame) { return found.frames[frame].seen.capture.outline.on_background; };
  const auto count_of = [&](bool (*test)(const features::Outline&)) {
    return std::ranges::count_if(found.frames,
                                 [&](const TrainingFrame& frame) { return test(frame.seen.capture.outline); });
  };
  const auto outlined = count_of([](const features::Outline& outline) { return outline.on_background; });
  const bool shows_parts = 3 * outlined > std::ssize(found.frames);
  found.find_part = shows_parts &&
                    2 * count_of([](const features::Outline& outline) { return outline.leaves_much_out(); }) < outlined;
  if (warn && shows_parts && !found.find_part) {
    warn(
        "most images show several parts, a dark border or too little contrast for one outline, so the whole frame is "
        "inspected");
  }
  if (warn && found.find_part &&
      2 * count_of([](const features::Outline& outline) { return outline.cut; }) > outlined) {
    warn(
        "in most images the outline runs out of the frame, so breaks may go unseen; look at it with `kilnsight check "
        "-o`");
  }
  if (found.find_part) return;
  for_each_frame(found.frames, recipe.capture, progress, on_background, [&](int index, const cv::Mat& pixels) {
    TrainingFrame& frame = found.frames[index];
    frame.seen.capture = features::measure_capture(pixels, false);
    frame.seen.gauging.reset();
    add_thumbnail(pixels, recipe, frame);
  });
}

}  // namespace

void number_parts(std::span<TrainingFrame> frames, std::span<const Fingerprint> fingerprints) {
  const std::vector<int> lookalikes = group_shots(fingerprints);
  Groups parts(frames.size());
  std::map<std::string_view, int> by_name;
  std::map<int, int> by_look;
  for (int frame = 0; frame < std::ssize(frames); ++frame) {
    parts.join(frame, by_name.emplace(frames[frame].example->part, frame).first->second);
    if (!lookalikes.empty()) parts.join(frame, by_look.emplace(lookalikes[frame], frame).first->second);
  }
  const std::vector<int> numbers = parts.numbers();
  for (std::size_t frame = 0; frame < frames.size(); ++frame) frames[frame].part = numbers[frame];
}

void warn_of_joined(std::span<const TrainingFrame> frames, const Notify& warn) {
  std::map<int, const Example*> first_of_part;
  std::set<std::string_view> joined;
  std::string example;
  for (const TrainingFrame& frame : frames) {
    const Example& first = *first_of_part.emplace(frame.part, frame.example).first->second;
    if (first.part == frame.example->part) continue;
    joined.insert(frame.example->part);
    if (example.empty()) example = in_quotes(frame.example->image.name) + " and " + in_quotes(first.image.name);
  }
  if (!warn || joined.empty()) return;
  warn(fmt::format("some images look like shots of one part, such as {}; that leaves {} to count on, not {}", example,
                   wording::counted(first_of_part.size(), "part"), first_of_part.size() + joined.size()));
}

Inventory take_inventory(const Dataset& dataset, const Recipe& recipe, const Notify& warn, ProgressMeter& progress) {
  std::vector<FirstLook> looks(dataset.examples.size());
  for_each_step(looks.size(), progress,
                [&](std::size_t index) { looks[index] = look_at(dataset.examples[index], recipe); });

  Inventory found;
  std::vector<Fingerprint> fingerprints;
  for (FirstLook& look : looks) {
    if (!look.problem.empty() && warn) warn(look.problem + "; left out");
    std::ranges::move(look.pages, std::back_inserter(found.frames));
    std::ranges::move(look.fingerprints, std::back_inserter(fingerprints));
  }
  if (found.frames.empty()) return found;
  number_parts(found.frames, fingerprints);
  settle_outlines(found, recipe, warn, progress);

  return found;
}

}  // namespace kilnsight
