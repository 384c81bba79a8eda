#include "kilnsight/pipeline/train.hpp"

#include <fmt/core.h>

#include <set>

#include "base/isolated.hpp"
#include "decide/grader.hpp"
#include "train/exhibits.hpp"
#include "train/fitting/detector_training.hpp"
#include "train/held_out.hpp"
#include "train/inventory/folds.hpp"
#include "train/inventory/inventory.hpp"
#include "train/summary.hpp"

namespace kilnsight {
namespace {

constexpr int kFolds = 6;

void require_enough_good(std::span<const TrainingFrame> frames, const features::Descriptor& descriptor) {
  int images = 0;
  std::set<int> parts;
  for (const TrainingFrame& frame : frames) {
    // In YOLO's layout unmarked surface is good, and there may be no image without a mark.
    if (frame.label() != kGood && (descriptor.has_one_cell() || frame.example->marks.empty())) continue;
    ++images;
    parts.insert(frame.part);
  }
  if (images < kLeastGoodImages) {
    const bool marked =
        std::ranges::any_of(frames, [](const TrainingFrame& frame) { return !frame.example->marks.empty(); });
    const bool marked_count = marked && !descriptor.has_one_cell();
    throw InputError(fmt::format(
        "training needs at least {} good{} images, and the data set has {}: add {} more{}; 30 or more are better",
        kLeastGoodImages, marked_count ? " or labelled" : "", images, kLeastGoodImages - images,
        marked_count ? "" : " to its folder 'good'"));
  }
  if (parts.size() < 2) {
    throw InputError(
        "all the good images show one and the same part, which leaves none to calibrate on: add photographs of other "
        "good parts");
  }
}

void require_judged(std::span<const HeldOut> held_out) {
  for (const bool good : {true, false}) {
    const auto judged = [&](const HeldOut& each) { return (each.label == kGood) == good && each.evidence.judged(); };
    if (std::ranges::any_of(held_out, judged)) continue;
    const Evidence& first = held_out.front().evidence;
    throw InputError(fmt::format("too few images can be judged to calibrate on; {}: {}", first.file, first.detail));
  }
}

Training run_training(const Dataset& dataset, const Recipe& recipe, const Notify& warn, ProgressMeter& progress) {
  ModelData model{.recipe = recipe, .classes = dataset.classes};
  model.classes.emplace_back("unknown");
  // Throws now, not after training, if a rule names a class that the data set lacks.
  const Grader rules_fit(recipe.grading, model.classes);

  progress.begin(TrainingStage::reading, 0.1, dataset.examples.size());
  auto [frames, find_part] = take_inventory(dataset, recipe, warn, progress);
  const auto descriptors = make_descriptors(
      recipe, std::ranges::any_of(frames, [](const TrainingFrame& frame) { return frame.seen.colour; }));
  require_enough_good(frames, *descriptors.front());
  model.find_part = find_part;
  const int folds = deal_folds(frames, kFolds, recipe.training.seed);
  const std::vector<CutOut> cut_outs = cut_out_defects(frames, recipe.capture, progress);
  TrainingContext context{recipe, frames, static_cast<int>(model.classes.size()), folds, cut_outs, progress};

  for (const auto& descriptor : descriptors) {
    context.descriptor = descriptor;
    std::vector<Bag> bags;
    const Classifier& classifier =
        model.detectors.emplace_back(train_detector(context, 0.75 / std::ssize(descriptors), bags)).classifier;
    std::ranges::move(picture_prototypes(context, classifier, bags), std::back_inserter(model.prototypes));
    if (descriptor == descriptors.front()) model.specimens = collect_specimens(context, classifier, bags);
  }

  context.descriptor = descriptors.front();
  progress.begin(TrainingStage::calibrating, 0.15, frames.size());
  const HeldOutRun run = judge_held_out(context, model);
  model.checks = run.checks;
  model.held_out = run.frames;
  std::ranges::copy(run.unmarked, std::back_inserter(model.held_out));
  for (const Probe& probe : run.probes) {
    if (calibrates(probe)) model.held_out.push_back(probe.judged);
  }
  require_judged(model.held_out);

  for (const TrainingFrame& frame : frames) model.digests.push_back(frame.digest);
  std::ranges::sort(model.digests);
  const Model trained = make_model(std::move(model));
  return {trained, summarise(trained, run)};
}

}  // namespace

Training train(const Dataset& dataset, const Recipe& recipe, const Notify& warn, const TrainingCallback& callback) {
  check_recipe(recipe);
  ProgressMeter progress(callback);
  return run_isolated([&] { return run_training(dataset, recipe, warn, progress); });
}

}  // namespace kilnsight
