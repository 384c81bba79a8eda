#include "kilnsight/fuzzy/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "kilnsight/fuzzy/sets.hpp"

namespace kilnsight::fuzzy {
namespace {

double condition_degree(const Condition& condition, const Reading& reading) {
  if (!std::isfinite(reading.value)) return 0;
  return condition.negated ? 1 - reading.degree : reading.degree;
}

}  // namespace

const Term& term_of(const Condition& condition, const Vocabulary& terms) {
  const auto variable = terms.find(condition.variable);
  if (variable == terms.end() || variable->second.empty()) {
    throw std::invalid_argument(fmt::format("no terms are defined for '{}'", condition.variable));
  }
  const auto term = std::ranges::find(variable->second, condition.term, &Term::name);
  if (term != variable->second.end()) return *term;
  std::vector<std::string_view> names;
  for (const Term& known : variable->second) names.push_back(known.name);
  throw std::invalid_argument(
      fmt::format("'{}' has no term '{}', only {}", condition.variable, condition.term, fmt::join(names, ", ")));
}

double strength(const Rule& rule, Conjunction conjunction, const Reader& read) {
  double any = 0;
  for (const std::vector<Condition>& conditions : rule.alternatives) {
    double all = 1;
    for (const Condition& condition : conditions) {
      const double met = condition_degree(condition, read(condition));
      all = conjunction == Conjunction::min ? std::min(all, met) : all * met;
      if (all == 0) break;
    }
    any = std::max(any, all);
  }
  return any;
}

std::vector<std::string> reasons(const Rule& rule, const Reader& read) {
  std::vector<std::string> chain;
  for (const std::vector<Condition>& conditions : rule.alternatives) {
    for (const Condition& condition : conditions) {
      const Reading reading = read(condition);
      std::string value = condition.subject.empty() ? "" : " of " + condition.subject;
      if (reading.measured) value += fmt::format(" {:.5g}", reading.value);
      if (!reading.unit.empty()) value += ' ' + reading.unit;
      chain.push_back(fmt::format("{}{} is {}{} ({:.2f})", condition.variable, value, condition.negated ? "not " : "",
                                  condition.term, condition_degree(condition, reading)));
    }
  }
  return chain;
}

RuleClassifier::RuleClassifier(RuleBase base, const std::vector<std::string>& variables) : base_(std::move(base)) {
  for (int column = 0; column < std::ssize(variables); ++column) columns_.emplace(variables[column], column);
  for (const Rule& rule : base_.rules) {
    for (const std::vector<Condition>& conditions : rule.alternatives) {
      for (const Condition& condition : conditions) {
        check_term(term_of(condition, base_.terms));
        if (!columns_.contains(condition.variable)) {
          throw std::invalid_argument(fmt::format("a rule needs the variable '{}'", condition.variable));
        }
      }
    }
    const auto known = std::ranges::find(conclusions_, rule.conclusion);
    conclusion_of_rule_.push_back(static_cast<int>(known - conclusions_.begin()));
    if (known == conclusions_.end()) conclusions_.push_back(rule.conclusion);
  }
}

Reader RuleClassifier::reader(const Vector& sample) const {
  return [this, &sample](const Condition& condition) {
    const double value = sample[columns_.at(condition.variable)];
    return Reading{value, degree(term_of(condition, base_.terms), value)};
  };
}

Vector RuleClassifier::strengths(const Vector& sample) const {
  const Reader read = reader(sample);
  Vector result(base_.rules.size());
  std::ranges::transform(base_.rules, result.begin(),
                         [&](const Rule& rule) { return strength(rule, base_.conjunction, read); });
  return result;
}

Vector RuleClassifier::fuse(const Vector& strengths) const {
  Vector shares = Vector::Zero(std::ssize(conclusions_));
  const double total = strengths.sum();
  for (const int rule : support(strengths)) shares[conclusion_of_rule_[rule]] += strengths[rule] / total;
  return shares;
}

std::vector<std::string> RuleClassifier::reasons(int rule, const Vector& sample) const {
  return fuzzy::reasons(base_.rules.at(rule), reader(sample));
}

}  // namespace kilnsight::fuzzy
