#include "train/inventory/folds.hpp"

#include <opencv2/core.hpp>

#include "base/isolated.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "train/inventory/frames.hpp"
#include "train/inventory/inventory.hpp"

namespace kilnsight {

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
  check_recipe(recipe);
  Inventory found = run_isolated([&] { return take_inventory(dataset, recipe, {}); });
  deal_folds(found.shots, folds, recipe.training.seed);
  std::vector<int> assigned(dataset.examples.size());
  for (const Shot& shot : found.shots) assigned[shot.example - dataset.examples.data()] = shot.fold;
  return assigned;
}

}  // namespace kilnsight
