#include "kilnsight/pipeline/train.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <set>

#include "base/isolated.hpp"
#include "config/grading.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "model/model_data.hpp"
#include "train/exhibits.hpp"
#include "train/fitting/member_training.hpp"
#include "train/fitting/preprocessing.hpp"
#include "train/held_out.hpp"
#include "train/inventory/folds.hpp"
#include "train/inventory/inventory.hpp"
#include "train/suspects.hpp"

namespace kilnsight {
namespace {

constexpr int kFolds = 6;
constexpr int kScoutRounds = 2;
constexpr int kScoutSteps = 400;
constexpr int kVoterSteps = 1800;

void require_enough_good(std::span<const Shot> shots, Level level) {
  int images = 0;
  std::set<int> parts;
  for (const Shot& shot : shots) {
    // In YOLO's layout unmarked surface is good, and there may be no image without a mark.
    if (shot.label() != kGood && (level == Level::image || shot.example->marks.empty())) continue;
    ++images;
    parts.insert(shot.part);
  }
  if (images < kLeastGoodImages) {
    const bool marked = std::ranges::any_of(shots, [](const Shot& shot) { return !shot.example->marks.empty(); });
    const bool marked_count = marked && level == Level::cell;
    throw InputError(fmt::format(
        "training needs at least {} good{} images, and the data set has {}: add {} more{}; 30 or more are better",
        kLeastGoodImages, marked_count ? " or labelled" : "", images, kLeastGoodImages - images,
        marked_count ? "" : " to its folder 'good'"));
  }
  if (parts.size() < 2) {
    throw InputError(
        "all the good images show one and the same part, which leaves none to calibrate on: add photographs of other "
        "good parts");
  }
}

// Every voter must see good surface and something defective, whichever fold it goes without.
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

// Harvests cells with ever better scouts, then trains a voter without each fold.
Classifier learn(const Course& course, std::vector<Bag>& bags, const Progress& report) {
  Classifier classifier{.preparation = fit_preparation(course, bags), .good_surface = describe_good_surface(bags)};
  const double scouting_fuzzifier = course.recipe.classifier.fuzzifier.value_or(*ClassifierOptions().fuzzifier);
  const int rounds = course.by_cell() ? kScoutRounds : 0;
  for (int round = 0; round < rounds; ++round) {
    const Voter scout = train_voter(course, {bags, classifier.preparation, kNoFold, kScoutSteps, scouting_fuzzifier});
    std::ranges::move(guided_harvest(course, {classifier.preparation, {&scout, 1}}, round), std::back_inserter(bags));
    report(0.3 + 0.3 * (round + 1) / rounds);
  }

  Syllabus syllabus{bags, classifier.preparation, kNoFold, kVoterSteps};
  syllabus.fuzzifier = settle_fuzzifier(course, syllabus);
  classifier.voters.resize(course.folds);
  tbb::parallel_for(0, course.folds, [&](int fold) {
    Syllabus without_fold = syllabus;
    without_fold.held_out = fold;
    classifier.voters[fold] = train_voter(course, without_fold);
  });
  if (course.by_cell() && !classifier.preparation.fuzzified) classifier.screen = train_screen(course, bags, classifier);
  return classifier;
}

// Gives each held-out shot the typicality and the fault that inspection would.
void screen_held_out(const Course& course, const fuzzy::Matrix& signatures, std::span<HeldOut> judged,
                     ModelData& model) {
  std::vector<int> folds;
  for (const Shot& shot : course.shots) folds.push_back(shot.fold);
  std::vector<double> typicalities;
  model.familiarity = Familiarity::fit(signatures, folds, typicalities);
  for (std::size_t k = 0; k < judged.size(); ++k) {
    Evidence& evidence = judged[k].evidence;
    evidence.typicality = typicalities[k];
    evidence.mismatch = model.limits.mismatch(evidence.capture);
    std::optional<Fault> fault = model.limits.check(course.shots[k].integrity, course.shots[k].area.tl());
    if (!fault) fault = model.limits.check(evidence.capture);
    if (!fault) fault = check_typicality(evidence.typicality);
    if (!fault) continue;
    evidence.fault = fault->reason;
    evidence.detail = fault->detail;
  }
}

void require_judged(std::span<const HeldOut> held_out) {
  for (const bool good : {true, false}) {
    const auto judged = [&](const HeldOut& each) { return (each.label == kGood) == good && each.evidence.judged(); };
    if (std::ranges::any_of(held_out, judged)) continue;
    const Evidence& first = held_out.front().evidence;
    throw InputError(fmt::format("too few images can be judged to calibrate on; {}: {}", first.file, first.detail));
  }
}

Training run_training(const Dataset& dataset, const Recipe& recipe, const Notify& warn, const Progress& progress) {
  const Progress report = progress ? progress : [](double) {};
  ModelData model{.recipe = recipe, .classes = dataset.classes};
  model.classes.emplace_back("unknown");
  // Throws now, not after training, if a rule names a class that the data set lacks.
  const Grader rules_fit(recipe.grading, model.classes);

  Inventory found = take_inventory(dataset, recipe, warn);
  require_enough_good(found.shots, recipe.classifier.level);
  model.limits = found.limits;
  const FeatureSet features(recipe, found.limits.saw_colour);
  const int folds = deal_folds(found.shots, kFolds, recipe.training.seed);
  const Course course{recipe,   found.shots,
                      features, static_cast<int>(model.classes.size()),
                      folds,    clip_defects(found.shots, recipe.capture)};
  report(0.1);

  fuzzy::Matrix signatures;
  std::vector<Bag> bags = first_harvest(course, signatures);
  require_both_sides(bags);
  report(0.3);
  model.classifier = learn(course, bags, report);
  model.prototypes = picture_prototypes(course, model.classifier, bags);
  model.specimens = collect_specimens(course, model.classifier, bags);
  report(0.85);

  Trial trial = judge_held_out(course, model.classifier);
  screen_held_out(course, signatures, trial.shots, model);
  model.held_out = trial.shots;
  std::ranges::move(trial.unmarked, std::back_inserter(model.held_out));
  for (const Probe& probe : trial.probes) {
    if (calibrates(probe)) model.held_out.push_back(probe.judged);
  }
  require_judged(model.held_out);
  for (const Shot& shot : found.shots) model.digests.push_back(shot.digest);
  std::ranges::sort(model.digests);

  const Inspector inspector{Model(std::move(model))};
  report(1);
  return {inspector.model(), find_suspects(trial.shots, inspector), detection_limits(trial.probes, inspector)};
}

}  // namespace

Training train(const Dataset& dataset, const Recipe& recipe, const Notify& warn, const Progress& progress) {
  check_recipe(recipe);
  return run_isolated([&] { return run_training(dataset, recipe, warn, progress); });
}

}  // namespace kilnsight
