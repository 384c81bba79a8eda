#pragma once

#include <set>

#include "table/samples.hpp"

// The classifiers that learn from labelled rows: prototypes, neighbours and standard patterns.
namespace kilnsight::table {

/// Labelled rows.
struct Examples {
  fuzzy::Matrix values;
  /// Rows × classes; the highest of a row is its label.
  fuzzy::Matrix grades;
  /// Rows of one group are held out together.
  std::vector<int> groups;
  /// Each row's sample number in its table.
  std::vector<int> numbers;

  Examples only(const std::vector<int>& rows) const;
};

struct Verdicts {
  Verdicts(Eigen::Index rows, Eigen::Index classes) : memberships(fuzzy::Matrix::Zero(rows, classes)), reasons(rows) {}

  /// Puts `part`'s verdicts at these rows.
  void place(const Verdicts& part, const std::vector<int>& rows);

  fuzzy::Matrix memberships;
  /// Why, in a few words, or empty.
  Names reasons;
  /// The values of m that were used, and the most prototypes that merged in one fit.
  std::set<double> fuzzifiers;
  int merged = 0;
};

/// Both throw std::invalid_argument.
Verdicts learn_and_classify(const Examples& examples, const fuzzy::Matrix& queries, const Names& classes,
                            const ClassifyCommand& command);
/// Each example by a classifier that learnt from the other four of five folds, its choice of m included.
Verdicts classify_held_out(const Examples& examples, const Names& classes, const ClassifyCommand& command);

}  // namespace kilnsight::table
