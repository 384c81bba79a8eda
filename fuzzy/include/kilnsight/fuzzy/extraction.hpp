#pragma once

#include <span>
#include <string>
#include <vector>

#include "kilnsight/fuzzy/rules.hpp"

namespace kilnsight::fuzzy {

/// Samples, with what a prototype classifier made of each.
struct Classified {
  /// In their own units, which the terms take over.
  const Matrix& samples;
  const std::vector<std::string>& features;
  const std::vector<std::string>& classes;
  /// The nearest centre, and the class given.
  std::span<const int> centres;
  std::span<const int> verdicts;
};

struct RuleSupport {
  int centre = 0;
  /// Samples that meet the rule by a half or more, and the share of them that the classifier gives its conclusion.
  int covered = 0;
  double agreement = 0;
};

struct Extraction {
  RuleBase base;
  /// One for each rule.
  std::vector<RuleSupport> support;
  /// The share of samples for which the fused rules conclude what the classifier does.
  double agreement = 0;
};

/// One rule for each centre that is nearest to some sample, concluding its cluster's main class. Its conditions, over
/// terms from very_low to very_high, are added for as long as they set the cluster apart from the other classes.
/// Throws std::invalid_argument.
Extraction extract_rules(const Classified& data, int most_conditions = 3);

}  // namespace kilnsight::fuzzy
