#include "training/shots.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <map>
#include <numeric>
#include <opencv2/core.hpp>

#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/image_file.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "model/model_data.hpp"
#include "training/duplicates.hpp"
#include "training/groups.hpp"

namespace kilnsight {
namespace {

// Each thread finishes one image before it starts another, which bounds memory.
void for_each_image(std::size_t count, const std::function<void(std::size_t)>& visit) {
  tbb::parallel_for(std::size_t{0}, count,
                    [&](std::size_t index) { tbb::this_task_arena::isolate([&] { visit(index); }); });
}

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
    shot.digest = frame_digest(frame);
    shot.located = !example.marks.empty() || !read_mask(example, frame.size()).empty();
    look.pages.push_back(std::move(shot));
    look.fingerprints.push_back(fingerprint(frame));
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

// Where few images show a background, those few were mistaken: a dark band or a shadow is surface too.
void settle_outlines(Survey& found, const CaptureOptions& options) {
  const auto on_background = [&](int shot) { return found.shots[shot].capture.outline.on_background; };
  const auto count =
      std::ranges::count_if(found.shots, [](const Shot& shot) { return shot.capture.outline.on_background; });
  found.limits.find_part = 3 * count > std::ssize(found.shots);
  if (found.limits.find_part) return;
  for_each_frame(found.shots, options, on_background, [&](int shot, const cv::Mat& frame) {
    found.shots[shot].capture = features::measure_capture(frame, false);
  });
}

}  // namespace

Survey survey(const Dataset& dataset, const Recipe& recipe, const Notify& warn) {
  std::vector<FirstLook> looks(dataset.examples.size());
  for_each_image(looks.size(),
                 [&](std::size_t index) { looks[index] = look_at(dataset.examples[index], recipe.capture); });

  Survey found;
  std::vector<Fingerprint> fingerprints;
  for (FirstLook& look : looks) {
    if (!look.problem.empty() && warn) warn(look.problem + "; left out");
    std::ranges::move(look.pages, std::back_inserter(found.shots));
    std::ranges::move(look.fingerprints, std::back_inserter(fingerprints));
  }
  if (found.shots.empty()) return found;
  number_parts(found.shots, group_shots(fingerprints));
  settle_outlines(found, recipe.capture);

  std::vector<features::Capture> captures;
  for (const Shot& shot : found.shots) {
    (shot.colour ? found.limits.saw_colour : found.limits.saw_grey) = true;
    captures.push_back(shot.capture);
  }
  found.limits.fit(captures);
  return found;
}

int deal_folds(std::span<Shot> shots, int folds, int seed) {
  struct Hand {
    int label = kGood;
    bool shows_good = false;
    std::vector<Shot*> shots;
  };
  std::vector<Hand> parts;
  for (Shot& shot : shots) {
    parts.resize(std::max<std::size_t>(parts.size(), shot.part + 1));
    Hand& part = parts[shot.part];
    part.label = std::max(part.label, shot.label());
    part.shows_good = part.shows_good || shot.shows_good();
    part.shots.push_back(&shot);
  }
  cv::RNG random(seed);
  for (int k = static_cast<int>(parts.size()) - 1; k > 0; --k) std::swap(parts[k], parts[random.uniform(0, k + 1)]);
  std::ranges::stable_sort(parts, {}, [](const Hand& part) { return std::pair(!part.shows_good, part.label); });

  int dealt = 0;
  for (const Hand& part : parts) {
    for (Shot* shot : part.shots) shot->fold = dealt % folds;
    ++dealt;
  }
  return std::min(dealt, folds);
}

std::vector<int> assign_folds(const Dataset& dataset, const Recipe& recipe, int folds) {
  Survey found = survey(dataset, recipe, {});
  deal_folds(found.shots, folds, recipe.training.seed);
  std::vector<int> assigned(dataset.examples.size());
  for (const Shot& shot : found.shots) assigned[shot.example - dataset.examples.data()] = shot.fold;
  return assigned;
}

void for_each_frame(std::span<const Shot> shots, const CaptureOptions& options, const std::function<bool(int)>& wanted,
                    const std::function<void(int, const cv::Mat&)>& visit) {
  for_each_image(shots.size(), [&](std::size_t first) {
    if (shots[first].page != 0) return;
    const Example* example = shots[first].example;
    std::vector<cv::Mat> frames;
    for (auto index = static_cast<int>(first); index < std::ssize(shots) && shots[index].example == example; ++index) {
      if (!wanted(index)) continue;
      if (frames.empty()) frames = read_frames(example->image.path, options);
      const Shot& shot = shots[index];
      if (shot.page >= std::ssize(frames) || frames[shot.page].size() != shot.size) {
        throw InputError(example->image.path, "the file changed during training");
      }
      visit(index, frames[shot.page](shot.area));
    }
  });
}

}  // namespace kilnsight
