#include "table/learning.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>
#include <random>

#include "kilnsight/fuzzy/neighbours.hpp"
#include "kilnsight/fuzzy/sets.hpp"
#include "kilnsight/fuzzy/validity.hpp"
#include "table/fitting.hpp"

namespace kilnsight::table {
namespace {

constexpr int kTableFolds = 5;

struct TrainingContext {
  const Examples& examples;
  const Names& classes;
  const ClassifyCommand& command;
  double fuzzifier;
  std::vector<int> labels = fuzzy::hard_labels(examples.grades);
};

Verdicts by_prototypes(const TrainingContext& context, const fuzzy::Matrix& queries) {
  const FeatureSpace space(context.examples.values, context.command.fit);
  const fuzzy::Matrix training = space(context.examples.values);
  const fuzzy::Prototypes classifier =
      fit_prototypes(training, context.labels, context.classes.size(), context.command.prototypes, context.command.fit,
                     context.fuzzifier);
  check_membership_count(queries.rows(), classifier.centres.rows());
  // A prototype is named by its most typical example, which means the same in every fold.
  fuzzy::Matrix nearness = -fuzzy::squared_distances(classifier.centres, training);
  for (Eigen::Index centre = 0; centre < nearness.rows(); ++centre) {
    for (Eigen::Index row = 0; row < nearness.cols(); ++row) {
      if (context.labels[row] != classifier.labels[centre]) nearness(centre, row) = -HUGE_VAL;
    }
  }
  const std::vector<int> typical = picked(context.examples.numbers, fuzzy::hard_labels(nearness));

  Verdicts verdicts(queries.rows(), classifier.classes);
  const fuzzy::Matrix placed = space(queries);
  verdicts.memberships = classifier.class_memberships(placed);
  verdicts.merged = classifier.merged;
  std::ranges::transform(classifier.nearest(placed), verdicts.reasons.begin(), [&](int centre) {
    return fmt::format("nearest prototype: {}, like sample {}", context.classes[classifier.labels[centre]],
                       typical[centre]);
  });
  return verdicts;
}

Verdicts by_neighbours(const TrainingContext& context, const fuzzy::Matrix& queries) {
  const FeatureSpace space(context.examples.values, context.command.fit);
  fuzzy::Neighbours classifier{space(context.examples.values), context.examples.grades, context.command.neighbours,
                               context.fuzzifier};
  if (context.command.graded) {
    classifier.grades = fuzzy::neighbour_grades(classifier.samples, context.labels,
                                                static_cast<int>(context.classes.size()), classifier.k);
  }
  Verdicts verdicts(queries.rows(), std::ssize(context.classes));
  verdicts.memberships = classifier.class_memberships(space(queries));
  return verdicts;
}

Verdicts by_patterns(const TrainingContext& context, const fuzzy::Matrix& queries) {
  // A fold may lack a rare class, which then has no standard.
  std::vector<int> present = context.labels;
  std::ranges::sort(present);
  present.erase(std::unique(present.begin(), present.end()), present.end());
  std::vector<int> labels = context.labels;
  for (int& label : labels) label = static_cast<int>(std::ranges::lower_bound(present, label) - present.begin());

  const FeatureSpace space(context.examples.values,
                           {.scaling = fuzzy::Scaling::none, .fuzzify = !context.command.degrees});
  const auto classifier = fuzzy::Patterns::fit(space(context.examples.values), labels, static_cast<int>(present.size()),
                                               context.command.closeness);
  const fuzzy::Matrix objects = space(queries);
  Verdicts verdicts(queries.rows(), std::ssize(context.classes));
  verdicts.memberships(Eigen::all, present) = classifier.class_memberships(objects, context.fuzzifier);
  const fuzzy::Matrix closeness = classifier.closenesses(objects);
  const std::vector<int> closest = fuzzy::hard_labels(closeness);
  for (Eigen::Index row = 0; row < queries.rows(); ++row) {
    verdicts.reasons[row] =
        fmt::format("closeness {:.3f} to {}", closeness(row, closest[row]), context.classes[present[closest[row]]]);
  }
  return verdicts;
}

/// The groups, shuffled and then dealt out class by class, so that each fold gets its share of each.
std::vector<int> fold_of_each_row(const Examples& examples, int seed) {
  std::vector<int> order(examples.groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::mt19937_64(seed));
  const std::vector<int> labels = fuzzy::hard_labels(examples.grades);
  std::ranges::stable_sort(order, {}, [&](int row) { return labels[row]; });
  std::map<int, int> fold_of_group;
  std::vector<int> folds(order.size());
  for (const int row : order) {
    const auto next = static_cast<int>(fold_of_group.size() % kTableFolds);
    folds[row] = fold_of_group.try_emplace(examples.groups[row], next).first->second;
  }
  if (fold_of_group.size() < 2) throw std::invalid_argument("too few labelled rows or groups to hold any out");
  return folds;
}

double held_out_accuracy(const Examples& examples, const Names& classes, ClassifyCommand command, double fuzzifier) {
  command.fuzzifier = fuzzifier;
  const std::vector<int> given = fuzzy::hard_labels(classify_held_out(examples, classes, command).memberships);
  const std::vector<int> truth = fuzzy::hard_labels(examples.grades);
  return std::inner_product(given.begin(), given.end(), truth.begin(), 0.0, std::plus(), std::equal_to()) /
         static_cast<double>(truth.size());
}

}  // namespace

Examples Examples::only(const std::vector<int>& rows) const {
  return {picked(values, rows), picked(grades, rows), picked(groups, rows), picked(numbers, rows)};
}

void Verdicts::place(const Verdicts& part, const std::vector<int>& rows) {
  for (int index = 0; index < std::ssize(rows); ++index) {
    memberships.row(rows[index]) = part.memberships.row(index);
    reasons[rows[index]] = part.reasons[index];
  }
  fuzzifiers.insert(part.fuzzifiers.begin(), part.fuzzifiers.end());
  merged = std::max(merged, part.merged);
}

Verdicts learn_and_classify(const Examples& examples, const fuzzy::Matrix& queries, const Names& classes,
                            const ClassifyCommand& command) {
  const auto accuracy = [&](double m) { return held_out_accuracy(examples, classes, command, m); };
  const TrainingContext context{
      examples, classes, command,
      command.fuzzifier ? *command.fuzzifier : fuzzy::choose_fuzzifier(fuzzy::kTableFuzzifiers, accuracy)};
  Verdicts verdicts = command.classifier == Classifier::prototypes   ? by_prototypes(context, queries)
                      : command.classifier == Classifier::neighbours ? by_neighbours(context, queries)
                                                                     : by_patterns(context, queries);
  verdicts.fuzzifiers = {context.fuzzifier};
  return verdicts;
}

Verdicts classify_held_out(const Examples& examples, const Names& classes, const ClassifyCommand& command) {
  const std::vector<int> folds = fold_of_each_row(examples, command.fit.seed);
  Verdicts verdicts(examples.values.rows(), std::ssize(classes));
  for (int fold = 0; fold < kTableFolds; ++fold) {
    std::vector<int> held;
    std::vector<int> kept;
    for (int row = 0; row < std::ssize(folds); ++row) (folds[row] == fold ? held : kept).push_back(row);
    if (held.empty()) continue;
    verdicts.place(learn_and_classify(examples.only(kept), picked(examples.values, held), classes, command), held);
  }
  return verdicts;
}

}  // namespace kilnsight::table
