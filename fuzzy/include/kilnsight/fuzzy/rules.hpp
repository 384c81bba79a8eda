#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "kilnsight/fuzzy/choices.hpp"
#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

/// The terms of each variable.
using Vocabulary = std::map<std::string, std::vector<Term>>;

struct Condition {
  std::string variable;
  std::string term;
  bool negated = false;
  /// As in "count of pinhole"; empty if the variable is of nothing.
  std::string subject;
};

struct Rule {
  /// Joined by OR; the conditions within each are joined by AND.
  std::vector<std::vector<Condition>> alternatives;
  std::string conclusion;
  /// As in "THEN grade second"; empty if the conclusion is one word.
  std::string conclusion_value;
};

enum class Grammar {
  /// Each variable and the conclusion are one name.
  words,
  /// A variable may be several words and be "of" something, and the conclusion may have a value.
  phrases,
};

/// Reads "IF a is A AND b is not B OR c is C THEN d". Keywords are in any case, AND binds before OR, and a name with
/// spaces stands in double quotes. Throws std::invalid_argument.
Rule parse_rule(const std::string& text, Grammar grammar = Grammar::words);
std::string to_text(const Rule& rule);

/// Throws std::invalid_argument, naming the terms that there are.
const Term& term_of(const Condition& condition, const Vocabulary& terms);

/// What a condition's variable holds, and its degree in the condition's term before any "not".
struct Reading {
  double value = 0;
  double degree = 0;
  /// Whether the value is worth showing beside the degree.
  bool measured = true;
  std::string unit;
};
using Reader = std::function<Reading(const Condition&)>;

/// From 0 to 1. A value that is not finite meets no condition, negated or not.
double strength(const Rule& rule, Conjunction conjunction, const Reader& read);
/// Each condition in words, with the value it saw and its degree: "length 14.2 is long (0.84)".
std::vector<std::string> reasons(const Rule& rule, const Reader& read);

struct RuleBase {
  Vocabulary terms;
  std::vector<Rule> rules;
  Conjunction conjunction = Conjunction::min;
};

/// A rule base as a classifier of samples.
class RuleClassifier {
 public:
  /// `variables` names the samples' columns. Throws std::invalid_argument for a bad term, or a condition whose
  /// variable or term is missing.
  RuleClassifier(RuleBase base, const std::vector<std::string>& variables);

  const std::vector<Rule>& rules() const { return base_.rules; }
  /// In the order of their first rules.
  const std::vector<std::string>& conclusions() const { return conclusions_; }

  /// One for each rule.
  Vector strengths(const Vector& sample) const;
  /// Each conclusion's share of all the strength; all zero if no rule fires.
  Vector fuse(const Vector& strengths) const;
  std::vector<std::string> reasons(int rule, const Vector& sample) const;

 private:
  Reader reader(const Vector& sample) const;

  RuleBase base_;
  std::map<std::string, int> columns_;
  std::vector<std::string> conclusions_;
  std::vector<int> conclusion_of_rule_;
};

}  // namespace kilnsight::fuzzy
