#pragma once

#include "train/fitting/mining.hpp"

namespace kilnsight {

inline constexpr int kNoFold = -1;

/// The bags to learn from, and how long.
struct Syllabus {
  std::span<const Bag> bags;
  const Preparation& preparation;
  /// The fold to leave out, or kNoFold.
  int held_out = kNoFold;
  int steps = 0;
  double fuzzifier = 2;
  /// Whether the voter is a screen: small, and blind to a cell's neighbours.
  bool screen = false;
};

Voter train_voter(const Course& course, const Syllabus& syllabus);

/// A screen for this classifier's voters.
Screen train_screen(const Course& course, std::span<const Bag> bags, const Classifier& classifier);

/// The recipe's fuzzifier or, for `auto`, the one that best ranks the bags of a held-out fold.
double settle_fuzzifier(const Course& course, Syllabus syllabus);

}  // namespace kilnsight
