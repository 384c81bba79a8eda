#include <fmt/core.h>

#include <set>

#include "evaluate/scorecard.hpp"
#include "kilnsight/pipeline/train.hpp"

namespace kilnsight {
namespace {

using Progress = std::function<void(double)>;

/// The progress of a step that takes the whole job from `start` to `end`.
Progress step_of(const Progress& whole, double start, double end) {
  return [=](double share) {
    if (whole) whole(start + share * (end - start));
  };
}

}  // namespace

Evaluation cross_validate(const Dataset& dataset, const Recipe& recipe, int folds, const EvaluationOptions& options) {
  constexpr double kTrainingShare = 0.9;
  if (folds < 2) throw InputError("evaluating by folds takes at least 2 folds");
  Scorecard scorecard(options);
  std::set<std::string> warned;
  const Notify warn_once = [&](const std::string& message) {
    if (options.warn && warned.insert(message).second) options.warn(message);
  };

  const std::vector<int> fold_of = assign_folds(dataset, recipe, folds);
  if (const std::size_t filled = std::set(fold_of.begin(), fold_of.end()).size(); std::cmp_less(filled, folds)) {
    throw InputError(fmt::format("the data set's parts fill only {} of {} folds; ask for fewer", filled, folds));
  }
  for (int fold = 0; fold < folds; ++fold) {
    Dataset training{.classes = dataset.classes};
    Dataset test{.classes = dataset.classes};
    for (std::size_t index = 0; index < fold_of.size(); ++index) {
      (fold_of[index] == fold ? test : training).examples.push_back(dataset.examples[index]);
    }
    const Progress progress = step_of(options.progress, 1.0 * fold / folds, (fold + 1.0) / folds);
    try {
      const auto report = [&](const TrainingProgress& state) {
        progress(kTrainingShare * state.share);
        return true;
      };
      const Inspector inspector(train(training, recipe, warn_once, report).model);
      scorecard.inspect(inspector, test, fold, step_of(progress, kTrainingShare, 1));
    } catch (const InputError& error) {
      throw InputError(fmt::format("training without fold {} of {}: {}", fold + 1, folds, error.what()));
    }
  }
  return scorecard.finish(fmt::format("{} folds of parts, each judged by a model trained on the others", folds));
}

}  // namespace kilnsight
