#include "training/voter_training.hpp"

#include <numbers>
#include <numeric>

#include "kilnsight/fuzzy/refine.hpp"
#include "kilnsight/fuzzy/validity.hpp"
#include "statistics.hpp"
#include "tune.hpp"

namespace kilnsight {
namespace {

struct Batch {
  fuzzy::FloatMatrix features;
  std::vector<fuzzy::Lesson> lessons;

  std::vector<int> labels() const {
    std::vector<int> each;
    each.reserve(lessons.size());
    for (const fuzzy::Lesson& lesson : lessons) each.push_back(lesson.label);
    return each;
  }
};

// Draws batches from the bags, each defect and each image's hardest cells as often as any other's.
class Sampler {
 public:
  Sampler(const Course& course, const Syllabus& syllabus)
      : syllabus_(syllabus),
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
  }

  // Puts each bag's most defective cells first.
  void rechoose(const Voter& voter) {
    Ballot ballot(voter);
    fuzzy::FloatMatrix prepared;
    for (std::vector<Choice>& choices : by_class_) {
      for (Choice& choice : choices) {
        syllabus_.preparation.apply(choice.bag->features.leftCols(width_), prepared);
        ballot.cast(prepared.topRows(std::ssize(choice.order)));
        std::ranges::stable_sort(choice.order, std::greater(), [&](int cell) { return ballot.score(cell); });
      }
    }
  }

  Batch draw(int count) {
    Batch batch{fuzzy::FloatMatrix(count, width_)};
    for (int row = 0; row < count; ++row) {
      const double place = (row + 0.5) / count;
      const bool real = !real_classes_.empty() && (place > 1 - TUNE(PREAL, 0.32) || by_class_[unknown_].empty());
      if (place < TUNE(PORD, 0.35) || (place < TUNE(PGOOD, 0.6) && by_class_[kGood].empty())) {
        take(ordinary_, batch);
      } else if (place < TUNE(PGOOD, 0.6)) {
        take(by_class_[kGood], batch);
      } else {
        take(by_class_[real ? real_classes_[below(real_classes_.size())] : unknown_], batch);
      }
    }
    batch.features = syllabus_.preparation.apply(batch.features);
    return batch;
  }

  // Up to `each` cells of every class, none twice.
  Batch spread(std::size_t each) {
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
    batch.features = syllabus_.preparation.apply(batch.features);
    return batch;
  }

  // Noise on every feature keeps the layer from leaning on a few, or on the quirks of one image.
  void jitter(fuzzy::FloatMatrix& prepared) {
    if (noise_.size() == 0) {
      noise_.resize(64 * prepared.cols());
      for (float& value : noise_) value = static_cast<float>(random_.gaussian(TUNE(NOISE, 0.27)));
    }
    for (auto row : prepared.rowwise()) row += noise_.segment(below(noise_.size() - row.size()), row.size());
  }

 private:
  struct Choice {
    const Bag* bag;
    std::vector<int> order;

    int kept() const {
      return bag->ordinary
                 ? static_cast<int>(order.size())
                 : std::min(bag->label ? cvCeil(bag->keep * TUNE(KF, 0.3)) : bag->keep, static_cast<int>(order.size()));
    }
  };

  int below(std::size_t count) { return random_.uniform(0, static_cast<int>(count)); }

  void take(const std::vector<Choice>& choices, Batch& batch) {
    const Choice& choice = choices[below(choices.size())];
    append(*choice.bag, choice.order[below(choice.kept())], batch);
  }

  void append(const Bag& bag, int cell, Batch& batch) const {
    batch.features.row(std::ssize(batch.lessons)) = bag.features.row(cell).head(width_);
    // A drawn spot may well look like a trained pinhole, so it hardly insists on being called unknown.
    const float naming = bag.label == kGood ? 0 : bag.label == unknown_ ? TUNE(NAMEDRAWN, 0.1) : TUNE(NAME, 0.5);
    // Good images hide unmarked defects, and a drawn one may fall where nothing shows.
    const float doubt = bag.label == kGood      ? TUNE(DOUBTG, 0.01)
                        : bag.label == unknown_ ? TUNE(DOUBTD, 0.1)
                                                : TUNE(DOUBTR, 0.05);
    batch.lessons.push_back({bag.label, naming, doubt});
  }

  const Syllabus& syllabus_;
  int width_;
  int unknown_;
  std::vector<Choice> ordinary_;
  std::vector<std::vector<Choice>> by_class_;
  std::vector<int> real_classes_;
  cv::RNG random_;
  fuzzy::FloatVector noise_;
};

void place_prototypes(const Course& course, const Syllabus& syllabus, const Batch& batch, bool one_each, Voter& voter) {
  const ClassifierOptions& options = course.recipe.classifier;
  std::vector<std::optional<int>> counts(course.classes, one_each ? 1 : options.defect_prototypes);
  counts[kGood] = one_each ? 1 : options.good_prototypes;
  const fuzzy::ClusterOptions clustering{.method = options.clustering,
                                         .fuzzifier = syllabus.fuzzifier,
                                         .start = options.start,
                                         .restarts = options.restarts,
                                         .max_iterations = voter.embedding.empty() ? 300 : 25,
                                         .tolerance = 1e-4,
                                         .seed = static_cast<std::uint64_t>(course.recipe.training.seed)};
  voter.prototypes =
      fuzzy::Prototypes::fit(voter.embedding.apply(batch.features).cast<double>(), batch.labels(), counts, clustering);
}

// Descends for steps [first, last) of a falling rate, re-choosing the bags' cells now and then.
void refine_voter(const Syllabus& syllabus, cv::Range steps, Sampler& sampler, Voter& voter) {
  const int kBatch = TUNE(BATCH, 192);
  const int between_choices = syllabus.steps / TUNE(ROUNDS, 8);
  fuzzy::Refiner refiner(voter.embedding, voter.prototypes, TUNE(DECAY, 1.5));
  for (int step = steps.start; step < steps.end; ++step) {
    if (step > 0 && step % between_choices == 0) sampler.rechoose(voter);
    Batch batch = sampler.draw(kBatch);
    sampler.jitter(batch.features);
    const double warm = std::min(1.0, (step - steps.start + 1) / 20.0);
    const double rate = TUNE(RATE, 0.005) * warm * (1 + std::cos(std::numbers::pi * step / syllabus.steps)) / 2;
    refiner.step(batch.features, batch.lessons, static_cast<float>(rate));
  }
}

// Every `stride`th cell of the bags that `wanted` takes.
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

// The share of pairs of a good and a defective bag that the voter ranks rightly.
double held_out_ranking(const Syllabus& syllabus, const Voter& voter) {
  Ballot ballot(voter);
  std::vector<std::pair<float, bool>> ranked;
  for (const Bag& bag : syllabus.bags) {
    if (bag.fold != syllabus.held_out) continue;
    ballot.cast(syllabus.preparation.apply(bag.features));
    float strongest = ballot.score(0);
    for (int cell = 1; cell < bag.features.rows(); ++cell) strongest = std::max(strongest, ballot.score(cell));
    ranked.emplace_back(strongest, bag.label != kGood);
  }
  std::ranges::sort(ranked);
  double good = 0;
  double right = 0;
  for (const auto& [score, defective] : ranked) (defective ? right : good) += defective ? good : 1;
  return right / std::max(1.0, good * (static_cast<double>(ranked.size()) - good));
}

}  // namespace

Voter train_voter(const Course& course, const Syllabus& syllabus) {
  constexpr std::size_t kCellsToCluster = 500;
  const ClassifierOptions& options = course.recipe.classifier;
  Sampler sampler(course, syllabus);
  Voter voter;
  if (options.level == Level::cell) {
    // One prototype for each class shapes the space first, since clusters in a random one would mean nothing.
    const Batch first = sampler.spread(kCellsToCluster);
    voter.embedding =
        fuzzy::Embedding::random(static_cast<int>(first.features.cols()), syllabus.screen ? 16 : TUNE(RAMPS, 32), 16,
                                 SceneKey{syllabus.held_out}.random(course.recipe.training.seed).next());
    place_prototypes(course, syllabus, first, true, voter);
    refine_voter(syllabus, {0, syllabus.screen ? syllabus.steps : syllabus.steps / 5}, sampler, voter);
  }
  if (!syllabus.screen) {
    place_prototypes(course, syllabus, sampler.spread(kCellsToCluster), false, voter);
    if (course.by_cell()) refine_voter(syllabus, {syllabus.steps / 5, syllabus.steps}, sampler, voter);
  }

  const Batch known = sampler.spread(kCellsToCluster);
  const fuzzy::Matrix points = voter.embedding.apply(known.features).cast<double>();
  const Eigen::VectorXd nearest = fuzzy::squared_distances(points, voter.prototypes.centres).rowwise().minCoeff();
  voter.reach =
      static_cast<float>(std::max(1e-6, TUNE(REACH, 4) * quantile(std::vector(nearest.begin(), nearest.end()), 0.99)));
  if (options.kind == ClassifierKind::neighbours && !syllabus.screen) {
    voter.neighbours = {points, fuzzy::crisp_grades(known.labels(), course.classes), options.neighbours,
                        syllabus.fuzzifier};
  }
  return voter;
}

Screen train_screen(const Course& course, std::span<const Bag> bags, const Classifier& classifier) {
  constexpr int kSteps = 800;
  constexpr double kFuzzifier = 1.2;
  const Preparation& preparation = classifier.preparation;
  Screen screen{train_voter(course, {bags, preparation, kNoFold, kSteps, kFuzzifier, true})};
  Ballot screening(screen.voter);
  Ballot voting(classifier.voters.front());
  std::vector<float> suspicious;
  for (const Bag& bag : bags) {
    if (bag.label == kGood) continue;
    const fuzzy::FloatMatrix prepared = preparation.apply(bag.features);
    voting.cast(prepared);
    screening.cast(prepared.leftCols(course.features.cells.own_size()));
    for (int cell = 0; cell < prepared.rows(); ++cell) {
      if (voting.score(cell) > 0) suspicious.push_back(screening.score(cell));
    }
  }
  screen.threshold = suspicious.empty() ? kOutsideScore : std::min(-2.0F, quantile(suspicious, TUNE(SCREENQ, 0.02)));
  return screen;
}

double settle_fuzzifier(const Course& course, Syllabus syllabus) {
  const ClassifierOptions& options = course.recipe.classifier;
  if (options.fuzzifier) return *options.fuzzifier;
  syllabus.held_out = 0;
  const auto candidates =
      options.level == Level::cell ? std::span<const double>(fuzzy::kCellFuzzifiers) : fuzzy::kTableFuzzifiers;
  return fuzzy::choose_fuzzifier(candidates, [&](double fuzzifier) {
    syllabus.fuzzifier = fuzzifier;
    return held_out_ranking(syllabus, train_voter(course, syllabus));
  });
}

Preparation fit_preparation(const Course& course, std::span<const Bag> bags) {
  const fuzzy::Matrix sample = sample_features(bags, [](const Bag&) { return true; });
  const auto normaliser = fuzzy::Normaliser::fit(sample, course.recipe.normalisation);
  Preparation preparation{normaliser.offset.cast<float>(), normaliser.scale.cwiseInverse().cast<float>()};
  if (course.recipe.classifier.fuzzify) preparation.fuzzified = fuzzy::FuzzifiedFeatures::fit(normaliser.apply(sample));
  return preparation;
}

fuzzy::Normaliser describe_good_surface(std::span<const Bag> bags) {
  return fuzzy::Normaliser::fit(sample_features(bags, [](const Bag& bag) { return bag.ordinary; }),
                                fuzzy::Scaling::zscore);
}

}  // namespace kilnsight
