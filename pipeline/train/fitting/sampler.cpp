#include "train/fitting/sampler.hpp"

#include <algorithm>
#include <numeric>

namespace kilnsight {

std::vector<int> Batch::labels() const {
  std::vector<int> each;
  each.reserve(lessons.size());
  for (const fuzzy::Lesson& lesson : lessons) each.push_back(lesson.label);
  return each;
}

int Sampler::Choice::kept() const {
  const auto all = static_cast<int>(order.size());
  return bag->ordinary ? all : std::min(bag->keep, all);
}

Sampler::Sampler(const Course& course, const Syllabus& syllabus)
    : shots_(course.shots),
      preparation_(syllabus.preparation),
      width_(syllabus.screen ? course.features.cells.own_size() : course.features.size()),
      unknown_(course.unknown()),
      by_class_(course.classes),
      random_(SceneKey{syllabus.held_out, syllabus.steps}.random(course.recipe.training.seed)) {
  for (const Bag& bag : syllabus.bags) {
    if (bag.fold == syllabus.held_out) continue;
    Choice choice{&bag, std::vector<int>(bag.cells.size())};
    std::iota(choice.order.begin(), choice.order.end(), 0);
    (bag.ordinary ? ordinary_ : by_class_[bag.label]).push_back(std::move(choice));
  }
  // Between drawing each class alike and each defect alike.
  for (int label = 1; label < unknown_; ++label) {
    real_classes_.insert(real_classes_.end(), cvCeil(std::sqrt(by_class_[label].size())), label);
  }

  // In standard deviations, which are smaller than one unless features are z-scores.
  constexpr double kFeatureNoise = 0.27;
  const fuzzy::FloatMatrix sample = spread(100).features;
  const double deviation = std::sqrt((sample.rowwise() - sample.colwise().mean()).array().square().mean());
  noise_.resize(64 * sample.cols());
  for (float& value : noise_) value = static_cast<float>(random_.gaussian(kFeatureNoise * std::min(1.0, deviation)));
}

void Sampler::rechoose(const Voter& voter) {
  Ballot ballot(voter);
  fuzzy::FloatMatrix prepared;
  for (std::vector<Choice>& choices : by_class_) {
    for (Choice& choice : choices) {
      preparation_.apply(choice.bag->features.leftCols(width_), prepared);
      ballot.cast(prepared.topRows(std::ssize(choice.order)));
      std::ranges::stable_sort(choice.order, std::greater(), [&](int cell) { return ballot.score(cell); });
    }
  }
}

// A batch is ordinary good cells, then hard ones, then drawn defects, then real ones.
const std::vector<Sampler::Choice>& Sampler::source_at(double place) {
  constexpr double kOrdinaryUpTo = 0.35;
  constexpr double kGoodUpTo = 0.6;
  constexpr double kDrawnUpTo = 0.68;
  if (place < kGoodUpTo) return place < kOrdinaryUpTo || by_class_[kGood].empty() ? ordinary_ : by_class_[kGood];
  const bool real = !real_classes_.empty() && (place > kDrawnUpTo || by_class_[unknown_].empty());
  return by_class_[real ? real_classes_[below(real_classes_.size())] : unknown_];
}

Batch Sampler::draw(int count) {
  Batch batch{fuzzy::FloatMatrix(count, width_)};
  for (int row = 0; row < count; ++row) {
    const std::vector<Choice>& choices = source_at((row + 0.5) / count);
    const Choice& choice = choices[below(choices.size())];
    append(*choice.bag, choice.order[below(choice.kept())], batch);
  }
  batch.features = preparation_.apply(batch.features);
  for (auto row : batch.features.rowwise()) row += noise_.segment(below(noise_.size() - row.size()), row.size());
  return batch;
}

Batch Sampler::spread(std::size_t each) const {
  std::vector<std::pair<const Bag*, int>> cells;
  const auto add = [&](const std::vector<Choice>& choices) {
    std::vector<std::pair<const Bag*, int>> all;
    for (const Choice& choice : choices) {
      for (int k = 0; k < choice.kept(); ++k) all.emplace_back(choice.bag, choice.order[k]);
    }
    const std::size_t count = std::min(each, all.size());
    for (std::size_t k = 0; k < count; ++k) cells.push_back(all[k * all.size() / count]);
  };
  add(ordinary_);
  std::ranges::for_each(by_class_, add);
  Batch batch{fuzzy::FloatMatrix(std::ssize(cells), width_)};
  for (const auto& [bag, cell] : cells) append(*bag, cell, batch);
  batch.features = preparation_.apply(batch.features);
  return batch;
}

void Sampler::append(const Bag& bag, int cell, Batch& batch) const {
  batch.features.row(std::ssize(batch.lessons)) = bag.features.row(cell).head(width_);
  // Good images hide unmarked defects, and defective ones hide many more. A drawn defect may fall where nothing shows,
  // or look just like a trained one, which is drawn more often and so keeps its name.
  if (bag.label == kGood) {
    batch.lessons.push_back(
        {.label = kGood, .naming = 0, .doubt = shots_[bag.scene.shot].label() == kGood || bag.ordinary ? 0.01F : 0.5F});
  } else if (bag.label == unknown_) {
    batch.lessons.push_back({.label = unknown_, .naming = 0.4F, .doubt = 0.1F});
  } else {
    batch.lessons.push_back({.label = bag.label, .naming = 0.5F, .doubt = 0.05F});
  }
}

}  // namespace kilnsight
