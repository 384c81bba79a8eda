#include "config/grading_rules.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "kilnsight/fuzzy/sets.hpp"

namespace kilnsight {
namespace {

std::string usual_spelling(const std::string& variable) { return variable == "width" ? "breadth" : variable; }

void check_graded_class(const std::string& name, const Names* classes) {
  if (name == "good") throw std::invalid_argument("a region is never of class good; use `membership`");
  if (classes != nullptr && std::ranges::count(*classes, name) == 0) {
    throw std::invalid_argument(fmt::format("the model has no class '{}', only {}", name, fmt::join(*classes, ", ")));
  }
}

}  // namespace

const RegionMeasure& region_measure(const std::string& name) {
  const auto* found = std::ranges::find(kRegionMeasures, name, &RegionMeasure::name);
  if (found != std::end(kRegionMeasures)) return *found;
  throw std::invalid_argument(fmt::format(
      "'{}' is no measure of a region; use area, length, breadth (or width), contrast or membership", name));
}

fuzzy::Vocabulary grading_vocabulary(const GradingOptions& options) {
  fuzzy::Vocabulary vocabulary;
  for (const auto& [variable, terms] : options.terms) {
    try {
      std::vector<fuzzy::Term>& known = vocabulary[std::string(region_measure(usual_spelling(variable)).name)];
      for (const fuzzy::Term& term : terms) {
        fuzzy::check_term(term);
        if (std::ranges::count(known, term.name, &fuzzy::Term::name) > 0) {
          throw std::invalid_argument(fmt::format("term '{}' is defined twice", term.name));
        }
        known.push_back(term);
      }
    } catch (const std::invalid_argument& error) {
      throw InputError(fmt::format("{}: {}", variable, error.what()));
    }
  }
  return vocabulary;
}

GradingRule read_grading_rule(const std::string& text, const fuzzy::Vocabulary& terms, const Names* classes) try {
  fuzzy::Rule rule = fuzzy::parse_rule(text);
  for (std::vector<fuzzy::Condition>& conditions : rule.alternatives) {
    for (fuzzy::Condition& condition : conditions) {
      if (condition.variable == kClassVariable) {
        check_graded_class(condition.term, classes);
      } else {
        condition.variable = region_measure(usual_spelling(condition.variable)).name;
        fuzzy::term_of(condition, terms);
      }
    }
  }
  const std::optional<Conclusion> conclusion = from_name<Conclusion>(lower_case(rule.conclusion));
  if (!conclusion) {
    throw std::invalid_argument(fmt::format("a rule concludes tolerate, review or reject, not '{}'", rule.conclusion));
  }
  return {text, std::move(rule), *conclusion};
} catch (const std::invalid_argument& error) {
  throw InputError(fmt::format("rule \"{}\": {}", text, error.what()));
}

}  // namespace kilnsight
