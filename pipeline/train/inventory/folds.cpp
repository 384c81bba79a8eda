#include "train/inventory/folds.hpp"

#include <opencv2/core.hpp>

#include "base/isolated.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "train/inventory/frames.hpp"
#include "train/inventory/inventory.hpp"

namespace kilnsight {

int deal_folds(std::span<TrainingFrame> frames, int folds, int seed) {
  struct Hand {
    int label = kGood;
    bool shows_good = false;
    std::vector<TrainingFrame*> frames;
  };
  std::vector<Hand> parts;
  for (TrainingFrame& frame : frames) {
    parts.resize(std::max<std::size_t>(parts.size(), frame.part + 1));
    Hand& part = parts[frame.part];
    part.label = std::max(part.label, frame.label());
    part.shows_good = part.shows_good || frame.shows_good();
    part.frames.push_back(&frame);
  }
  cv::RNG random(seed);
  for (int k = static_cast<int>(parts.size()) - 1; k > 0; --k) std::swap(parts[k], parts[random.uniform(0, k + 1)]);
  std::ranges::stable_sort(parts, {}, [](const Hand& part) { return std::pair(!part.shows_good, part.label); });

  int dealt = 0;
  for (const Hand& part : parts) {
    for (TrainingFrame* frame : part.frames) frame->fold = dealt % folds;
    ++dealt;
  }
  return std::min(dealt, folds);
}

std::vector<int> assign_folds(const Dataset& dataset, const Recipe& recipe, int folds) {
  check_recipe(recipe);
  ProgressMeter unwatched;
  Inventory found = run_isolated([&] { return take_inventory(dataset, recipe, {}, unwatched); });
  deal_folds(found.frames, folds, recipe.training.seed);
  std::vector<int> assigned(dataset.examples.size());
  for (const TrainingFrame& frame : found.frames) assigned[frame.example - dataset.examples.data()] = frame.fold;
  return assigned;
}

}  // namespace kilnsight
