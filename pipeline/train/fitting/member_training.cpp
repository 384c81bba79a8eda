#include "train/fitting/member_training.hpp"

#include <numbers>

#include "base/statistics.hpp"
#include "kilnsight/fuzzy/quantile.hpp"
#include "kilnsight/fuzzy/refine.hpp"
#include "kilnsight/fuzzy/validity.hpp"
#include "train/fitting/sampler.hpp"

namespace kilnsight {
namespace {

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
  constexpr int kBatch = 192;
  constexpr int kChoices = 8;
  constexpr float kDecay = 1.5F;
  constexpr double kRate = 0.005;
  const int between_choices = syllabus.steps / kChoices;
  fuzzy::Refiner refiner(voter.embedding, voter.prototypes, kDecay);
  for (int step = steps.start; step < steps.end; ++step) {
    if (step > 0 && step % between_choices == 0) sampler.rechoose(voter);
    const Batch batch = sampler.draw(kBatch);
    const double warm = std::min(1.0, (step - steps.start + 1) / 20.0);
    const double rate = kRate * warm * (1 + std::cos(std::numbers::pi * step / syllabus.steps)) / 2;
    refiner.step(batch.features, batch.lessons, static_cast<float>(rate));
  }
}

// The share of pairs of a good and a defective bag that the voter ranks rightly.
double held_out_ranking(const Syllabus& syllabus, const Voter& voter) {
  Ballot ballot(voter);
  std::vector<double> good;
  std::vector<double> defective;
  for (const Bag& bag : syllabus.bags) {
    if (bag.fold != syllabus.held_out) continue;
    ballot.cast(syllabus.preparation.apply(bag.features));
    float strongest = ballot.score(0);
    for (int cell = 1; cell < bag.features.rows(); ++cell) strongest = std::max(strongest, ballot.score(cell));
    (bag.label == kGood ? good : defective).push_back(strongest);
  }
  return good.empty() || defective.empty() ? 0 : area_under_roc(good, defective);
}

}  // namespace

Voter train_voter(const Course& course, const Syllabus& syllabus) {
  constexpr std::size_t kCellsToCluster = 500;
  constexpr int kRamps = 32;
  constexpr int kScreenRamps = 16;
  constexpr int kDimensions = 16;
  const ClassifierOptions& options = course.recipe.classifier;
  Sampler sampler(course, syllabus);
  Voter voter;
  if (course.by_cell()) {
    // One prototype for each class shapes the space first, since clusters in a random one would mean nothing.
    const Batch first = sampler.spread(kCellsToCluster);
    voter.embedding =
        fuzzy::Embedding::random(static_cast<int>(first.features.cols()), syllabus.screen ? kScreenRamps : kRamps,
                                 kDimensions, SceneKey{syllabus.held_out}.random(course.recipe.training.seed).next());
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
  // Twice as far as nearly every training cell lies from its nearest prototype.
  voter.reach = static_cast<float>(std::max(1e-6, 4 * fuzzy::quantile(nearest, 0.99)));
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
  screen.threshold = suspicious.empty() ? kOutsideScore : std::min(-2.0F, fuzzy::quantile(suspicious, 0.02));
  return screen;
}

double settle_fuzzifier(const Course& course, Syllabus syllabus) {
  const ClassifierOptions& options = course.recipe.classifier;
  if (options.fuzzifier) return *options.fuzzifier;
  syllabus.held_out = 0;
  const auto candidates = course.by_cell() ? std::span<const double>(fuzzy::kCellFuzzifiers) : fuzzy::kTableFuzzifiers;
  return fuzzy::choose_fuzzifier(candidates, [&](double fuzzifier) {
    syllabus.fuzzifier = fuzzifier;
    return held_out_ranking(syllabus, train_voter(course, syllabus));
  });
}

}  // namespace kilnsight
