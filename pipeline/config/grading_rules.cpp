#include "config/grading_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "kilnsight/fuzzy/sets.hpp"

namespace kilnsight {
namespace {

using Subject = const RuleSubject&;
using Scope = RuleVariable::Scope;
constexpr double kUnmeasured = std::numeric_limits<double>::quiet_NaN();

template <bool kByArea>
double tally(Subject subject) {
  double sum = 0;
  for (const Region& defect : subject.defects) {
    if (subject.of_class.empty() || defect.class_name == subject.of_class)
      sum += kByArea ? defect.finding.area : defect.finding.marks;
  }
  return sum;
}

template <auto kErrors>
double worst_error(Subject subject) {
  if (!subject.part.size) return kUnmeasured;
  const auto [least, most] = std::ranges::minmax(*subject.part.size.*kErrors);
  return std::max(-least, most);
}

constexpr RuleVariable kRuleVariables[] = {
    {"class", Scope::region, nullptr},
    {"area", Scope::region, [](Subject it) { return it.region->finding.area; }, 2},
    {"length", Scope::region, [](Subject it) { return it.region->finding.length; }, 1},
    {"breadth", Scope::region, [](Subject it) { return it.region->finding.breadth; }, 1},
    {"contrast", Scope::region, [](Subject it) { return it.region->finding.contrast; }},
    {"membership", Scope::region, [](Subject it) { return it.region->membership; }},
    {"zone", Scope::region, [](Subject it) { return it.region->position.zone; }},
    {"edge_distance", Scope::region, [](Subject it) { return it.region->position.edge_distance; }, 1},
    {"corner_distance", Scope::region, [](Subject it) { return it.region->position.corner_distance; }, 1},
    {"across", Scope::region, [](Subject it) { return it.region->position.across; }},
    {"down", Scope::region, [](Subject it) { return it.region->position.down; }},
    {"count", Scope::tally, tally<false>},
    {"total_area", Scope::tally, tally<true>, 2},
    {"part_length", Scope::part, [](Subject it) { return it.part.size ? it.part.size->length() : kUnmeasured; }, 1},
    {"part_width", Scope::part, [](Subject it) { return it.part.size ? it.part.size->width() : kUnmeasured; }, 1},
    {"straightness", Scope::part, worst_error<&features::PartSize::straightness>, 1},
    {"rectangularity", Scope::part, worst_error<&features::PartSize::rectangularity>, 1},
    {"calibre", Scope::part, nullptr},
    {"delta_e", Scope::part,
     [](Subject it) { return it.part.shade ? it.part.shade->delta_e.value_or(kUnmeasured) : kUnmeasured; }},
    {"lightness", Scope::part, [](Subject it) { return it.part.shade ? it.part.shade->colour[0] : kUnmeasured; }},
    {"shade", Scope::part, nullptr},
};

std::string usual_spelling(std::string variable) {
  std::ranges::replace(variable, ' ', '_');
  return variable == "width" ? "breadth" : variable;
}

void require_among(const Names& known, std::string_view owner, std::string_view kind, const std::string& name) {
  if (std::ranges::count(known, name) > 0) return;
  throw std::invalid_argument(
      known.empty() ? fmt::format("{} has no {}s", owner, kind)
                    : fmt::format("{} has no {} '{}', only {}", owner, kind, name, fmt::join(known, ", ")));
}

void check_graded_class(const std::string& name, const RuleNames* names) {
  if (name == "good") throw std::invalid_argument("a region is never of class good; use `membership`");
  if (names != nullptr) require_among(names->classes, "the model", "class", name);
}

// Returns its variable's scope.
Scope check_condition(fuzzy::Condition& condition, const fuzzy::Vocabulary& terms, const Recipe& recipe,
                      const RuleNames* names) {
  const RuleVariable& variable = rule_variable(usual_spelling(condition.variable));
  condition.variable = variable.name;
  if (!condition.subject.empty()) {
    if (variable.scope != Scope::tally) throw std::invalid_argument("only count and total_area can be of a class");
    check_graded_class(condition.subject, names);
  }
  if (variable.of != nullptr) fuzzy::term_of(condition, terms);
  if (variable.name == "class") check_graded_class(condition.term, names);
  if (variable.name == "shade" && names != nullptr) require_among(names->shades, "the model", "shade", condition.term);
  if (variable.name == "calibre")
    require_among(recipe.size.calibre_names(), "size.calibres", "calibre", condition.term);
  return variable.scope;
}

// "Count of pinhole is few" is about the pinholes, and must not excuse a crack beside them.
void add_for_regions(const std::vector<fuzzy::Condition>& conditions, fuzzy::Rule& rule) {
  std::set<std::string> counted;
  for (const fuzzy::Condition& condition : conditions) {
    if (!condition.subject.empty()) counted.insert(condition.subject);
  }
  if (counted.empty() || std::ranges::count(conditions, "class", &fuzzy::Condition::variable) > 0)
    return rule.alternatives.push_back(conditions);
  for (const std::string& name : counted) rule.alternatives.emplace_back(conditions).push_back({"class", name});
}

void read_conclusion(const fuzzy::Rule& parsed, const GradingOptions& grading, GradingRule& rule) {
  const std::optional<Conclusion> conclusion = from_name<Conclusion>(lower_case(parsed.conclusion));
  if (!conclusion || (*conclusion == Conclusion::grade) == parsed.conclusion_value.empty()) {
    throw std::invalid_argument(fmt::format("a rule concludes tolerate, review, reject or grade NAME, not '{}{}{}'",
                                            parsed.conclusion, parsed.conclusion_value.empty() ? "" : " ",
                                            parsed.conclusion_value));
  }
  rule.conclusion = *conclusion;
  if (rule.conclusion == Conclusion::tolerate && !rule.on_part.alternatives.empty())
    throw std::invalid_argument("only a region can be tolerated; for size and shade, set the limits under `checks`");
  if (rule.conclusion != Conclusion::grade) return;
  rule.grade = parsed.conclusion_value;
  require_among(grading.grades, "grading.grades", "grade", rule.grade);
  if (!grading.sells(rule.grade)) rule.conclusion = Conclusion::reject;
}

}  // namespace

std::span<const RuleVariable> rule_variables() { return kRuleVariables; }

const RuleVariable& rule_variable(const std::string& name) {
  const auto* found = std::ranges::find(kRuleVariables, name, &RuleVariable::name);
  if (found != std::end(kRuleVariables)) return *found;
  Names known;
  for (const RuleVariable& variable : kRuleVariables) known.emplace_back(variable.name);
  throw std::invalid_argument(
      fmt::format("'{}' is no measure of a region or a part; use {}", name, fmt::join(known, ", ")));
}

fuzzy::Vocabulary grading_vocabulary(const GradingOptions& options) {
  fuzzy::Vocabulary vocabulary;
  for (const auto& [name, terms] : options.terms) {
    try {
      const RuleVariable& variable = rule_variable(usual_spelling(name));
      if (variable.of == nullptr) throw std::invalid_argument("its terms are its names, and need no definition");
      std::vector<fuzzy::Term>& known = vocabulary[std::string(variable.name)];
      for (const fuzzy::Term& term : terms) {
        fuzzy::check_term(term);
        if (std::ranges::count(known, term.name, &fuzzy::Term::name) > 0) {
          throw std::invalid_argument(fmt::format("term '{}' is defined twice", term.name));
        }
        known.push_back(term);
      }
    } catch (const std::invalid_argument& error) {
      throw InputError(fmt::format("{}: {}", name, error.what()));
    }
  }
  // The two meet where half of the part's area lies within.
  vocabulary.try_emplace("zone",
                         std::vector<fuzzy::Term>{{"centre", fuzzy::Shape::trapezoid, {-HUGE_VAL, -HUGE_VAL, 0.6, 0.8}},
                                                  {"border", fuzzy::Shape::trapezoid, {0.6, 0.8, HUGE_VAL, HUGE_VAL}}});
  return vocabulary;
}

GradingRule read_grading_rule(const std::string& text, const fuzzy::Vocabulary& terms, const Recipe& recipe,
                              const RuleNames* names) try {
  fuzzy::Rule parsed = fuzzy::parse_rule(text, fuzzy::Grammar::phrases);
  GradingRule rule{text};
  for (std::vector<fuzzy::Condition>& conditions : parsed.alternatives) {
    bool of_part = true;
    for (fuzzy::Condition& condition : conditions)
      of_part = check_condition(condition, terms, recipe, names) == Scope::part && of_part;
    of_part ? rule.on_part.alternatives.push_back(conditions) : add_for_regions(conditions, rule.on_region);
  }
  read_conclusion(parsed, recipe.grading, rule);
  return rule;
} catch (const std::invalid_argument& error) {
  throw InputError(fmt::format("rule \"{}\": {}", text, error.what()));
}

}  // namespace kilnsight
