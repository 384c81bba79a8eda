#include "train/fitting/member_training.hpp"

#include <numbers>

#include "base/statistics.hpp"
#include "kilnsight/fuzzy/quantile.hpp"
#include "kilnsight/fuzzy/refine.hpp"
#include "kilnsight/fuzzy/validity.hpp"
#include "train/fitting/sampler.hpp"

namespace kilnsight {
namespace {

struct FittingOptions {
  /// The embedding's ReLU units, for a member and for a cascade's first stage, and its dimensions. More fit no better.
  int units = 48;
  int first_stage_units = 16;
  int dimensions = 16;
  /// Cells in a step of gradient descent, and of each class for clustering.
  int batch = 192;
  std::size_t cells_to_cluster = 500;
  /// Adam's highest rate, the steps in which it rises to that, and its weight decay.
  double rate = 0.005;
  double warm_up_steps = 20;
  float decay = 1.5F;
  /// How often in a run the most defective cells of each bag are chosen again.
  int choices = 8;
};
constexpr FittingOptions kFitting;

void place_prototypes(const TrainingContext& context, const MemberOptions& options, const Batch& batch, bool one_each,
                      Member& member) {
  const ClassifierOptions& recipe = context.recipe.classifier;
  std::vector<std::optional<int>> counts(context.classes, one_each ? 1 : recipe.defect_prototypes);
  counts[kGood] = one_each ? 1 : recipe.good_prototypes;
  const fuzzy::ClusterOptions clustering{.method = recipe.clustering,
                                         .fuzzifier = options.fuzzifier,
                                         .start = recipe.start,
                                         .restarts = recipe.restarts,
                                         .max_iterations = member.embedding.empty() ? 300 : 25,
                                         .tolerance = 1e-4,
                                         .seed = static_cast<std::uint64_t>(context.recipe.training.seed)};
  member.prototypes =
      fuzzy::Prototypes::fit(member.embedding.apply(batch.features).cast<double>(), batch.labels(), counts, clustering);
}

// Descends for steps [first, last) of a falling rate, re-choosing the bags' cells now and then.
void refine_member(const MemberOptions& options, cv::Range steps, Sampler& sampler, Member& member) {
  const int between_choices = options.steps / kFitting.choices;
  fuzzy::Refiner refiner(member.embedding, member.prototypes, kFitting.decay);
  for (int step = steps.start; step < steps.end; ++step) {
    if (step > 0 && step % between_choices == 0) sampler.rechoose(member);
    const Batch batch = sampler.draw(kFitting.batch);
    const double warm = std::min(1.0, (step - steps.start + 1) / kFitting.warm_up_steps);
    const double rate = kFitting.rate * warm * (1 + std::cos(std::numbers::pi * step / options.steps)) / 2;
    refiner.step(batch.features, batch.targets, static_cast<float>(rate));
  }
}

// The share of pairs of a good and a defective bag that the member ranks rightly.
double held_out_ranking(const MemberOptions& options, const Member& member) {
  Predictor predictor(member);
  std::vector<double> good;
  std::vector<double> defective;
  for (const Bag& bag : options.bags) {
    if (bag.fold != options.held_out) continue;
    (bag.label == kGood ? good : defective).push_back(strongest_score(predictor, options.preprocessing, bag));
  }
  return good.empty() || defective.empty() ? 0 : area_under_roc(good, defective);
}

}  // namespace

Member train_member(const TrainingContext& context, const MemberOptions& options) {
  const ClassifierOptions& recipe = context.recipe.classifier;
  Sampler sampler(context, options);
  Member member;
  if (options.steps > 0) {
    // One prototype for each class shapes the space first, since clusters in a random one would mean nothing.
    const Batch first = sampler.spread(kFitting.cells_to_cluster);
    member.embedding = fuzzy::Embedding::random(
        static_cast<int>(first.features.cols()), options.first_stage ? kFitting.first_stage_units : kFitting.units,
        kFitting.dimensions, SceneKey{options.held_out}.random(context.recipe.training.seed).next());
    place_prototypes(context, options, first, true, member);
    refine_member(options, {0, options.first_stage ? options.steps : options.steps / 5}, sampler, member);
  }
  if (!options.first_stage) {
    place_prototypes(context, options, sampler.spread(kFitting.cells_to_cluster), false, member);
    if (options.steps > 0) refine_member(options, {options.steps / 5, options.steps}, sampler, member);
  }

  const Batch known = sampler.spread(kFitting.cells_to_cluster);
  const fuzzy::Matrix points = member.embedding.apply(known.features).cast<double>();
  const Eigen::VectorXd nearest = fuzzy::squared_distances(points, member.prototypes.centres).rowwise().minCoeff();
  // Twice as far as nearly every training cell lies from its nearest prototype.
  member.noise_distance = static_cast<float>(std::max(1e-6, 4 * fuzzy::quantile(nearest, 0.99)));
  if (recipe.kind == ClassifierKind::neighbours && !options.first_stage) {
    member.neighbours = {points, fuzzy::crisp_grades(known.labels(), context.classes), recipe.neighbours,
                         options.fuzzifier};
  }
  return member;
}

double settle_fuzzifier(const TrainingContext& context, MemberOptions options) {
  const ClassifierOptions& recipe = context.recipe.classifier;
  if (recipe.fuzzifier) return *recipe.fuzzifier;
  options.held_out = 0;
  const auto candidates = options.steps > 0 ? std::span<const double>(fuzzy::kCellFuzzifiers) : fuzzy::kTableFuzzifiers;
  return fuzzy::choose_fuzzifier(candidates, [&](double fuzzifier) {
    options.fuzzifier = fuzzifier;
    return held_out_ranking(options, train_member(context, options));
  });
}

}  // namespace kilnsight
