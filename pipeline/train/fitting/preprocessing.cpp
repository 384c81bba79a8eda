#include "train/fitting/preprocessing.hpp"

namespace kilnsight {
namespace {

// An even sample of the cells in the bags that `wanted` takes.
template <class Wanted>
fuzzy::Matrix sample_features(std::span<const Bag> bags, Wanted wanted) {
  constexpr std::size_t kMostCells = 6000;
  std::vector<std::pair<const Bag*, Eigen::Index>> cells;
  for (const Bag& bag : bags) {
    for (Eigen::Index row = 0; wanted(bag) && row < bag.features.rows(); ++row) cells.emplace_back(&bag, row);
  }
  fuzzy::Matrix sample(std::min(cells.size(), kMostCells), bags.front().features.cols());
  for (Eigen::Index row = 0; row < sample.rows(); ++row) {
    const auto [bag, cell] = cells[row * cells.size() / sample.rows()];
    sample.row(row) = bag->features.row(cell).cast<double>();
  }
  return sample;
}

}  // namespace

Preprocessing fit_preprocessing(const TrainingContext& context, std::span<const Bag> bags) {
  const fuzzy::Matrix sample = sample_features(bags, [](const Bag&) { return true; });
  const auto normaliser = fuzzy::Normaliser::fit(sample, context.recipe.normalisation);
  Preprocessing preprocessing{normaliser.offset.cast<float>(), normaliser.scale.cwiseInverse().cast<float>()};
  if (context.recipe.classifier.fuzzify)
    preprocessing.fuzzified = fuzzy::FuzzifiedFeatures::fit(normaliser.apply(sample));
  return preprocessing;
}

fuzzy::Normaliser describe_good_surface(std::span<const Bag> bags) {
  return fuzzy::Normaliser::fit(sample_features(bags, [](const Bag& bag) { return bag.ordinary; }),
                                fuzzy::Scaling::zscore);
}

}  // namespace kilnsight
