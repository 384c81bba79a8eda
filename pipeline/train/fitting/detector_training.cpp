#include "train/fitting/detector_training.hpp"

#include <set>

#include "kilnsight/fuzzy/quantile.hpp"
#include "train/fitting/member_training.hpp"
#include "train/fitting/misfiled.hpp"
#include "train/fitting/preprocessing.hpp"

namespace kilnsight {
namespace {

// How much work one level of the pyramid gets.
struct Effort {
  int mining_rounds;
  /// Of gradient descent, for each member.
  int steps;
};

struct EnsembleOptions {
  /// A coarse level has few cells. Each round of mining sees the good images at another scale, which gives it more.
  Effort finest{2, 1800};
  Effort coarse{4, 1200};
  Effort scarce{4, 400};
  /// Steps of gradient descent for a miner, and for the cascade's first stage.
  int miner_steps = 400;
  int first_stage_steps = 800;
  /// The shares of held-out good cells that are cleared at once, and that are not suspicious.
  double clear = 0.98;
  double unsuspicious = 0.999;
  /// At least this many cells of a good frame are suspicious, so that whatever stops a part is a region.
  double suspicious_in_frame = 3;
  /// The share of a defect's plainly defective cells that the first stage may clear.
  double first_stage_misses = 0.02;
};
constexpr EnsembleOptions kEnsemble;

// Every member must see good surface and something defective, whichever fold it goes without.
bool has_both_sides(std::span<const Bag> bags) {
  std::set<int> good;
  std::set<int> defective;
  for (const Bag& bag : bags) {
    if (bag.ordinary || bag.label != kGood) (bag.ordinary ? good : defective).insert(bag.fold);
  }
  return good.size() >= 2 && defective.size() >= 2;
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

CellThresholds fit_thresholds(const TrainingContext& context, const Classifier& classifier, std::span<const Bag> bags) {
  std::vector<Predictor> predictors = make_predictors(classifier);
  std::vector<float> scores;
  for (const Bag& bag : bags) {
    if (!bag.ordinary) continue;
    predictors[bag.fold].predict(classifier.preprocessing.apply(bag.features));
    for (int cell = 0; cell < bag.features.rows(); ++cell) scores.push_back(predictors[bag.fold].score(cell));
  }
  const double cells_in_frame = good_cells(context.frames, *context.descriptor) /
                                std::ranges::count_if(context.frames, &TrainingFrame::shows_good);
  const double unsuspicious =
      std::clamp(1 - kEnsemble.suspicious_in_frame / cells_in_frame, kEnsemble.clear, kEnsemble.unsuspicious);
  return {fuzzy::quantile(scores, kEnsemble.clear), fuzzy::quantile(scores, unsuspicious)};
}

std::optional<TrainedDetector> train_detector(const TrainingContext& context, double share) {
  context.progress.begin(TrainingStage::sampling, 0.25 * share, context.frames.size());
  std::vector<Bag> bags = sample_cells(context);
  if (!has_both_sides(bags)) return std::nullopt;
  const features::Descriptor& descriptor = *context.descriptor;
  const bool coarse = descriptor.reduction > 1;
  const bool embeds = coarse || good_cells(context.frames, descriptor) >= kLeastCellsToEmbed;
  const Effort effort = is_scarce(context.frames, descriptor) ? kEnsemble.scarce
                        : coarse                              ? kEnsemble.coarse
                                                              : kEnsemble.finest;

  Detector detector{context.descriptor,
                    {.preprocessing = fit_preprocessing(context, bags), .good_surface = describe_good_surface(bags)}};
  Classifier& classifier = detector.classifier;
  const double miner_fuzzifier = context.recipe.classifier.fuzzifier.value_or(*ClassifierOptions().fuzzifier);
  std::set<int> misfiled;
  // A frame of one cell has no others to choose from.
  for (int round = 0; round < effort.mining_rounds && !descriptor.has_one_cell(); ++round) {
    context.progress.begin(TrainingStage::mining, 0.4 * share / effort.mining_rounds, context.frames.size());
    classifier.members = {train_member(
        context, {bags, classifier.preprocessing, kNoFold, embeds ? kEnsemble.miner_steps : 0, miner_fuzzifier})};
    std::ranges::move(mine_cells(context, detector, round), std::back_inserter(bags));
    if (round == 0 && embeds && !coarse) misfiled = find_misfiled(context, classifier, bags);
    std::erase_if(bags, [&](const Bag& bag) { return misfiled.contains(bag.scene.frame); });
  }

  context.progress.begin(TrainingStage::fitting, 0.35 * share, context.folds);
  MemberOptions options{bags, classifier.preprocessing, kNoFold, embeds ? effort.steps : 0};
  options.fuzzifier = settle_fuzzifier(context, options);
  classifier.members.resize(context.folds);
  for_each_step(context.folds, context.progress, [&](std::size_t fold) {
    MemberOptions without_fold = options;
    without_fold.held_out = static_cast<int>(fold);
    classifier.members[fold] = train_member(context, without_fold);
  });
  classifier.thresholds = fit_thresholds(context, classifier, bags);
  if (embeds && descriptor.cheap_features > 0 && !classifier.preprocessing.fuzzified) {
    classifier.first_stage = train_first_stage(context, bags, classifier);
  }
  return TrainedDetector{std::move(detector), std::move(bags), std::move(misfiled)};
}

}  // namespace kilnsight
