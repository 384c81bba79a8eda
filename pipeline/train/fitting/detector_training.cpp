#include "train/fitting/detector_training.hpp"

#include <tbb/parallel_for.h>

#include <set>

#include "kilnsight/fuzzy/quantile.hpp"
#include "train/fitting/member_training.hpp"
#include "train/fitting/preprocessing.hpp"

namespace kilnsight {
namespace {

struct EnsembleOptions {
  int mining_rounds = 2;
  /// Steps of gradient descent for a miner, a member and the cascade's first stage.
  int miner_steps = 400;
  int member_steps = 1800;
  int first_stage_steps = 800;
  /// With fewer good cells than this, an embedding would learn them by heart.
  std::size_t least_cells_to_embed = 2000;
  /// The shares of held-out good cells that are cleared at once, and that are not suspicious.
  double clear = 0.98;
  double unsuspicious = 0.999;
  /// The share of a defect's plainly defective cells that the first stage may clear.
  double first_stage_misses = 0.02;
};
constexpr EnsembleOptions kEnsemble;

// Every member must see good surface and something defective, whichever fold it goes without.
void require_both_sides(std::span<const Bag> bags) {
  std::set<int> good;
  std::set<int> defective;
  for (const Bag& bag : bags) {
    if (bag.ordinary || bag.label != kGood) (bag.ordinary ? good : defective).insert(bag.fold);
  }
  if (good.size() < 2 || defective.size() < 2) {
    throw InputError("the masks or boxes leave too little good surface to learn from: add good images");
  }
}

CellThresholds fit_thresholds(const Classifier& classifier, std::span<const Bag> bags) {
  std::vector<Predictor> predictors = make_predictors(classifier);
  std::vector<float> scores;
  for (const Bag& bag : bags) {
    if (!bag.ordinary) continue;
    predictors[bag.fold].predict(classifier.preprocessing.apply(bag.features));
    for (int cell = 0; cell < bag.features.rows(); ++cell) scores.push_back(predictors[bag.fold].score(cell));
  }
  return {fuzzy::quantile(scores, kEnsemble.clear), fuzzy::quantile(scores, kEnsemble.unsuspicious)};
}

CascadeStage train_first_stage(const TrainingContext& context, std::span<const Bag> bags,
                               const Classifier& classifier) {
  const Preprocessing& preprocessing = classifier.preprocessing;
  CascadeStage stage{train_member(
      context, {bags, preprocessing, kNoFold, kEnsemble.first_stage_steps, *ClassifierOptions().fuzzifier, true})};
  Predictor first(stage.member);
  Predictor full(classifier.members.front(), classifier.thresholds.clear);
  std::vector<float> defective;
  for (const Bag& bag : bags) {
    if (bag.label == kGood) continue;
    const fuzzy::FloatMatrix prepared = preprocessing.apply(bag.features);
    full.predict(prepared);
    first.predict(prepared.leftCols(context.descriptor->cheap_features));
    for (int cell = 0; cell < prepared.rows(); ++cell) {
      if (full.score(cell) > 0) defective.push_back(first.score(cell));
    }
  }
  stage.threshold = defective.empty() ? kOutsideScore
                                      : std::min(classifier.thresholds.suspicious,
                                                 fuzzy::quantile(defective, kEnsemble.first_stage_misses));
  return stage;
}

}  // namespace

Detector train_detector(const TrainingContext& context, double share, std::vector<Bag>& bags) {
  context.progress.begin(TrainingStage::sampling, 0.25 * share, context.frames.size());
  bags = sample_cells(context);
  require_both_sides(bags);
  std::size_t good_cells = 0;
  for (const Bag& bag : bags) good_cells += bag.ordinary ? bag.cells.size() : 0;
  const bool embeds = good_cells >= kEnsemble.least_cells_to_embed;

  Detector detector{context.descriptor,
                    {.preprocessing = fit_preprocessing(context, bags), .good_surface = describe_good_surface(bags)}};
  Classifier& classifier = detector.classifier;
  const double miner_fuzzifier = context.recipe.classifier.fuzzifier.value_or(*ClassifierOptions().fuzzifier);
  // A frame of one cell has no others to choose from.
  for (int round = 0; round < kEnsemble.mining_rounds && !context.descriptor->has_one_cell(); ++round) {
    context.progress.begin(TrainingStage::mining, 0.4 * share / kEnsemble.mining_rounds, context.frames.size());
    classifier.members = {train_member(
        context, {bags, classifier.preprocessing, kNoFold, embeds ? kEnsemble.miner_steps : 0, miner_fuzzifier})};
    std::ranges::move(mine_cells(context, detector, round), std::back_inserter(bags));
  }

  context.progress.begin(TrainingStage::fitting, 0.35 * share, context.folds);
  MemberOptions options{bags, classifier.preprocessing, kNoFold, embeds ? kEnsemble.member_steps : 0};
  options.fuzzifier = settle_fuzzifier(context, options);
  classifier.members.resize(context.folds);
  tbb::parallel_for(0, context.folds, [&](int fold) {
    MemberOptions without_fold = options;
    without_fold.held_out = fold;
    classifier.members[fold] = train_member(context, without_fold);
    context.progress.step();
  });
  classifier.thresholds = fit_thresholds(classifier, bags);
  if (embeds && context.descriptor->cheap_features > 0 && !classifier.preprocessing.fuzzified) {
    classifier.first_stage = train_first_stage(context, bags, classifier);
  }
  return detector;
}

}  // namespace kilnsight
