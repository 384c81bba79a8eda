#include "train/fitting/sampler.hpp"

#include <algorithm>
#include <numeric>

namespace kilnsight {
namespace {

struct BatchOptions {
  /// A batch is ordinary good cells, then hard ones, then synthetic defects, then real ones, up to these shares of it.
  double ordinary_up_to = 0.35;
  double good_up_to = 0.65;
  double synthetic_up_to = 0.7;
  /// The share of a batch that is outliers, and the least factor by which they are moved out.
  double outliers = 0.02;
  double outlier_distance = 6;
  /// In standard deviations of the features, which are smaller than one unless they are z-scores.
  double feature_noise = 0.27;
  /// Labels are doubted, and this is the one defence against wrong ones. Good images hide unmarked defects, and
  /// defective ones hide many more. A synthetic defect may fall where nothing shows, or look just like a trained one,
  /// which comes more often and so keeps its name.
  fuzzy::Target good{.naming = 0, .doubt = 0.08F};
  fuzzy::Target unmarked{.naming = 0, .doubt = 0.5F};
  fuzzy::Target synthetic{.naming = 0.4F, .doubt = 0.2F};
  fuzzy::Target real{.naming = 0.5F, .doubt = 0.05F};
};
constexpr BatchOptions kBatch;

}  // namespace

std::vector<int> Batch::labels() const {
  std::vector<int> each;
  each.reserve(targets.size());
  for (const fuzzy::Target& target : targets) each.push_back(target.label);
  return each;
}

int Sampler::Choice::kept() const {
  const auto all = static_cast<int>(order.size());
  return bag->ordinary ? all : std::min(bag->keep, all);
}

Sampler::Sampler(const TrainingContext& context, const MemberOptions& options)
    : frames_(context.frames),
      preprocessing_(options.preprocessing),
      width_(options.first_stage ? context.descriptor->cheap_features : context.descriptor->size()),
      unknown_(context.unknown()),
      by_class_(context.classes),
      random_(SceneKey{options.held_out, options.steps}.random(context.recipe.training.seed)) {
  for (const Bag& bag : options.bags) {
    if (bag.fold == options.held_out) continue;
    Choice choice{&bag, std::vector<int>(bag.cells.size())};
    std::iota(choice.order.begin(), choice.order.end(), 0);
    (bag.ordinary ? ordinary_ : by_class_[bag.label]).push_back(std::move(choice));
  }
  // Between drawing each class alike and each defect alike.
  for (int label = 1; label < unknown_; ++label) {
    real_classes_.insert(real_classes_.end(), cvCeil(std::sqrt(by_class_[label].size())), label);
  }

  const fuzzy::FloatMatrix sample = spread(100).features;
  const double deviation = std::sqrt((sample.rowwise() - sample.colwise().mean()).array().square().mean());
  noise_.resize(64 * sample.cols());
  for (float& value : noise_)
    value = static_cast<float>(random_.gaussian(kBatch.feature_noise * std::min(1.0, deviation)));
}

void Sampler::rechoose(const Member& member) {
  Predictor predictor(member);
  fuzzy::FloatMatrix prepared;
  for (std::vector<Choice>& choices : by_class_) {
    for (Choice& choice : choices) {
      preprocessing_.apply(choice.bag->features.leftCols(width_), prepared);
      predictor.predict(prepared.topRows(std::ssize(choice.order)));
      std::ranges::stable_sort(choice.order, std::greater(), [&](int cell) { return predictor.score(cell); });
    }
  }
}

const std::vector<Sampler::Choice>& Sampler::source_at(double place) {
  if (place < kBatch.good_up_to)
    return place < kBatch.ordinary_up_to || by_class_[kGood].empty() ? ordinary_ : by_class_[kGood];
  const bool real = !real_classes_.empty() && (place > kBatch.synthetic_up_to || by_class_[unknown_].empty());
  return by_class_[real ? real_classes_[below(real_classes_.size())] : unknown_];
}

Batch Sampler::draw(int count) {
  std::vector<Cell> cells;
  for (int row = 0; row < count; ++row) {
    const std::vector<Choice>& choices = source_at((row + 0.5) / count);
    const Choice& choice = choices[below(choices.size())];
    cells.emplace_back(choice.bag, choice.order[below(choice.kept())]);
  }
  Batch batch = gather(cells);
  // Good cells, moved far out in their own direction, stand for whatever no synthetic defect resembles.
  for (int row = 0; row < count * kBatch.outliers; ++row) {
    batch.features.row(row) *= random_.uniform(1.0, 2.0) * kBatch.outlier_distance;
    batch.targets[row] = {.label = unknown_, .naming = 0, .doubt = 0.1F};
  }
  for (auto row : batch.features.rowwise()) row += noise_.segment(below(noise_.size() - row.size()), row.size());
  return batch;
}

Batch Sampler::spread(std::size_t each) const {
  std::vector<Cell> cells;
  const auto add = [&](const std::vector<Choice>& choices) {
    std::vector<Cell> all;
    for (const Choice& choice : choices) {
      for (int k = 0; k < choice.kept(); ++k) all.emplace_back(choice.bag, choice.order[k]);
    }
    const std::size_t count = std::min(each, all.size());
    for (std::size_t k = 0; k < count; ++k) cells.push_back(all[k * all.size() / count]);
  };
  add(ordinary_);
  std::ranges::for_each(by_class_, add);
  return gather(cells);
}

Batch Sampler::gather(std::span<const Cell> cells) const {
  // The bags are far larger than the cache.
  for (const auto& [bag, cell] : cells) {
    for (int feature = 0; feature < width_; feature += 16) __builtin_prefetch(&bag->features(cell, feature));
  }
  Batch batch{fuzzy::FloatMatrix(std::ssize(cells), width_)};
  for (const auto& [bag, cell] : cells) {
    batch.features.row(std::ssize(batch.targets)) = bag->features.row(cell).head(width_);
    const bool beside_defects = !bag->ordinary && !frames_[bag->scene.frame].good();
    fuzzy::Target target = bag->label == unknown_ ? kBatch.synthetic
                           : bag->label != kGood  ? kBatch.real
                           : beside_defects       ? kBatch.unmarked
                                                  : kBatch.good;
    target.label = bag->label;
    batch.targets.push_back(target);
  }
  batch.features = preprocessing_.apply(batch.features);
  return batch;
}

}  // namespace kilnsight
