#include "train/inventory/inventory.hpp"

#include <fmt/core.h>

#include <map>
#include <opencv2/core.hpp>
#include <set>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "model/model_data.hpp"
#include "train/inventory/duplicates.hpp"
#include "train/inventory/frames.hpp"
#include "train/inventory/groups.hpp"

namespace kilnsight {
namespace {

struct FirstLook {
  std::vector<Shot> pages;
  std::vector<Fingerprint> fingerprints;
  std::string problem;
};

FirstLook look_at(const Example& example, const CaptureOptions& options) {
  std::vector<cv::Mat> frames;
  try {
    frames = read_frames(example.image.path, options);
  } catch (const InputError& error) {
    return {.problem = error.what()};
  }
  FirstLook look;
  for (const cv::Mat& frame : frames) {
    Shot shot{.example = &example, .page = static_cast<int>(look.pages.size()), .size = frame.size()};
    try {
      shot.area = inspected_area(frame.size(), options);
    } catch (const InputError& error) {
      return {.problem = InputError(example.image.path, error.what()).what()};
    }
    shot.colour = frame.channels() > 1;
    shot.capture = features::measure_capture(frame(shot.area), options.find_part);
    shot.integrity = features::check_integrity(frame(shot.area), {});
    shot.integrity.digest = {};
    shot.digest = frame_digest(frame);
    shot.located = !example.marks.empty() || !read_mask(example, frame.size()).empty();
    look.pages.push_back(std::move(shot));
    look.fingerprints.push_back(features::fingerprint(frame));
  }
  return look;
}

// Joins the shots that share a name's part or a group of near-duplicates, and numbers the parts from 0.
void number_parts(std::vector<Shot>& shots, const std::vector<int>& lookalikes) {
  Groups parts(shots.size());
  std::map<std::string_view, int> by_name;
  std::map<int, int> by_look;
  for (int shot = 0; shot < std::ssize(shots); ++shot) {
    parts.join(shot, by_name.emplace(shots[shot].example->part, shot).first->second);
    parts.join(shot, by_look.emplace(lookalikes[shot], shot).first->second);
  }
  const std::vector<int> numbers = parts.numbers();
  for (std::size_t shot = 0; shot < shots.size(); ++shot) shots[shot].part = numbers[shot];
}

void warn_of_joined(std::span<const Shot> shots, const Notify& warn) {
  std::map<int, const Example*> first_of_part;
  std::set<std::string_view> joined;
  std::string example;
  for (const Shot& shot : shots) {
    const Example& first = *first_of_part.emplace(shot.part, shot.example).first->second;
    if (first.part == shot.example->part) continue;
    joined.insert(shot.example->part);
    if (example.empty()) example = in_quotes(shot.example->image.name) + " and " + in_quotes(first.image.name);
  }
  if (!warn || joined.empty()) return;
  warn(fmt::format("some images look like shots of one part, such as {}; that leaves {} to count on, not {}", example,
                   wording::counted(first_of_part.size(), "part"), first_of_part.size() + joined.size()));
}

// Where few images show a background, those few were mistaken: a dark band or a shadow is surface too. Where most
// outlines leave much out, that would go unseen. Either way, the whole frame is inspected.
void settle_outlines(Inventory& found, const CaptureOptions& options, const Notify& warn) {
  const auto on_background = [&](int shot) { return found.shots[shot].capture.outline.on_background; };
  const auto count_of = [&](bool (*test)(const features::Outline&)) {
    return std::ranges::count_if(found.shots, [&](const Shot& shot) { return test(shot.capture.outline); });
  };
  const auto outlined = count_of([](const features::Outline& outline) { return outline.on_background; });
  const bool shows_parts = 3 * outlined > std::ssize(found.shots);
  found.limits.find_part = shows_parts && 2 * count_of(leaves_much_out) < outlined;
  if (warn && shows_parts && !found.limits.find_part) {
    warn(
        "most images show several parts, a dark border or too little contrast for one outline, so the whole frame is "
        "inspected");
  }
  if (warn && found.limits.find_part &&
      2 * count_of([](const features::Outline& outline) { return outline.cut; }) > outlined) {
    warn(
        "in most images the outline runs out of the frame, so breaks may go unseen; look at it with `kilnsight check "
        "-o`, and leave any rails out with capture.region");
  }
  if (found.limits.find_part) return;
  for_each_frame(found.shots, options, on_background, [&](int shot, const cv::Mat& frame) {
    found.shots[shot].capture = features::measure_capture(frame, false);
  });
}

std::optional<MakeupLimits> fit_makeup(std::span<const Shot> shots) {
  std::vector<features::Makeup> good;
  for (const Shot& shot : shots) {
    if (shot.label() == kGood) good.push_back(shot.capture.makeup);
  }
  return std::ssize(good) < kLeastGoodImages ? std::nullopt : std::optional(MakeupLimits::fit(good));
}

// From the good parts, so that a class of broken ones does not make a break usual; from all, if the good are too few.
std::optional<ShapeLimits> fit_shape(std::span<const Shot> shots) {
  for (const bool only_good : {true, false}) {
    std::vector<features::Outline> outlines;
    for (const Shot& shot : shots) {
      const features::Outline& outline = shot.capture.outline;
      if (seen_whole(outline) && (shot.label() == kGood || !only_good)) outlines.push_back(outline);
    }
    if (std::ssize(outlines) >= kLeastGoodImages) return ShapeLimits::fit(outlines);
  }
  return std::nullopt;
}

}  // namespace

Inventory take_inventory(const Dataset& dataset, const Recipe& recipe, const Notify& warn) {
  std::vector<FirstLook> looks(dataset.examples.size());
  for_each_image(looks.size(),
                 [&](std::size_t index) { looks[index] = look_at(dataset.examples[index], recipe.capture); });

  Inventory found;
  std::vector<Fingerprint> fingerprints;
  for (FirstLook& look : looks) {
    if (!look.problem.empty() && warn) warn(look.problem + "; left out");
    std::ranges::move(look.pages, std::back_inserter(found.shots));
    std::ranges::move(look.fingerprints, std::back_inserter(fingerprints));
  }
  if (found.shots.empty()) return found;
  number_parts(found.shots, group_shots(fingerprints));
  warn_of_joined(found.shots, warn);
  settle_outlines(found, recipe.capture, warn);

  std::vector<features::Capture> captures;
  for (const Shot& shot : found.shots) {
    (shot.colour ? found.limits.saw_colour : found.limits.saw_grey) = true;
    captures.push_back(shot.capture);
  }
  found.limits.fit(captures);
  // Lines that are blank or repeated in one frame out of five belong to the scene, or to the way it is saved.
  const auto usual = [&](std::optional<features::LineRun> features::FrameIntegrity::*run) {
    return 5 * std::ranges::count_if(found.shots, [&](const Shot& shot) { return (shot.integrity.*run).has_value(); }) >
           std::ssize(found.shots);
  };
  found.limits.saw_blank_lines = usual(&features::FrameIntegrity::blank);
  found.limits.saw_repeated_lines = usual(&features::FrameIntegrity::repeated);
  found.limits.shape = fit_shape(found.shots);
  found.limits.makeup = fit_makeup(found.shots);
  return found;
}

}  // namespace kilnsight
