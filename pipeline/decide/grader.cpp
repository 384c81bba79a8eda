#include "decide/grader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>

#include "kilnsight/fuzzy/sets.hpp"

namespace kilnsight {
namespace {

constexpr double kActingStrength = 0.5;

bool fully_measured(const RuleSubject& subject) {
  const auto is_known = [&](const RuleVariable& variable) {
    return variable.scope != RuleVariable::Scope::region || variable.of == nullptr ||
           std::isfinite(variable.of(subject));
  };
  return std::ranges::all_of(rule_variables(), is_known) &&
         std::ranges::all_of(subject.region->finding.shares, [](double share) { return std::isfinite(share); });
}

bool lets_pass(Conclusion conclusion) { return conclusion == Conclusion::tolerate || conclusion == Conclusion::grade; }

/// Of the rules that act on one region, those that decide it.
std::vector<FiredRule> deciding_rules(std::vector<FiredRule> acting) {
  if (acting.empty()) return acting;
  const auto scraps = [](const FiredRule& rule) {
    return rule.conclusion == Conclusion::reject && !rule.grade.empty();
  };
  std::ranges::stable_sort(acting, std::ranges::greater(), [&](const FiredRule& rule) {
    return std::tuple(scraps(rule), rule.strength, rule.conclusion);
  });
  const Conclusion winner = acting.front().conclusion;
  const auto agrees = [winner](const FiredRule& rule) {
    return lets_pass(winner) ? lets_pass(rule.conclusion) : rule.conclusion == winner;
  };
  if (!lets_pass(winner) || std::ranges::all_of(acting, agrees)) {
    std::erase_if(acting, std::not_fn(agrees));
    return acting;
  }

  // A class's share stays under one, so by strength alone a tolerated size would always beat "IF class is crack".
  const std::string doubt = fmt::format("for review, against \"{}\" ({:.2f})", acting[0].text, acting[0].strength);
  std::erase_if(acting, agrees);
  for (FiredRule& rule : acting) {
    rule.conclusion = Conclusion::review;
    rule.reasons.push_back(doubt);
  }
  return acting;
}

}  // namespace

struct Grader::Rules {
  fuzzy::Vocabulary terms;
  std::vector<GradingRule> rules;
  fuzzy::Conjunction conjunction;
  Names classes;
  /// The terms' unit of length, by name and in the regions' own.
  std::string unit;
  double unit_length = 1;

  /// Of a class, a shade or a calibre. Not a number where the part has none.
  double degree_by_name(const fuzzy::Condition& condition, const RuleSubject& subject) const {
    if (condition.variable == "class") {
      const std::vector<double>& shares = subject.region->finding.shares;
      const auto label = std::ranges::find(classes, condition.term) - classes.begin();
      return label < std::ssize(shares) ? shares[label] : std::nan("");
    }
    const Record& part = subject.part;
    if (condition.variable == "calibre") return part.calibre ? *part.calibre == condition.term : std::nan("");
    for (const Membership& membership : part.shade.value_or(Shade()).memberships) {
      if (membership.class_name == condition.term) return membership.degree;
    }
    return std::nan("");
  }

  fuzzy::Reading reading(const fuzzy::Condition& condition, RuleSubject subject) const {
    const RuleVariable& variable = rule_variable(condition.variable);
    if (variable.of == nullptr) {
      const double degree = degree_by_name(condition, subject);
      return {.value = degree, .degree = degree, .measured = false};
    }
    subject.of_class = condition.subject;
    const double value = variable.of(subject) / std::pow(unit_length, variable.dimensions);
    return {.value = value,
            .degree = fuzzy::degree(fuzzy::term_of(condition, terms), value),
            .unit = variable.dimensions == 0 ? "" : (variable.dimensions == 2 ? "sq " : "") + unit};
  }

  std::vector<FiredRule> acting_on(const RuleSubject& subject, std::optional<int> region) const {
    const fuzzy::Reader read = [&](const fuzzy::Condition& condition) { return reading(condition, subject); };
    std::vector<FiredRule> acting;
    for (const auto& [text, on_region, on_part, conclusion, grade] : rules) {
      if (region && lets_pass(conclusion) && !fully_measured(subject)) continue;
      const fuzzy::Rule& rule = region ? on_region : on_part;
      const double strength = fuzzy::strength(rule, conjunction, read);
      if (strength >= kActingStrength)
        acting.push_back({text, conclusion, strength, region, fuzzy::reasons(rule, read), grade});
    }
    return acting;
  }
};

Grader::Grader(const Recipe& recipe, const RuleNames& names) {
  const GradingOptions& options = recipe.grading;
  const std::optional<double> pixel_size_mm = recipe.capture.pixel_size_mm;
  const bool in_pixels = options.unit == Unit::px || !pixel_size_mm;
  Rules rules{.terms = grading_vocabulary(options),
              .conjunction = options.conjunction,
              .classes = names.classes,
              .unit = in_pixels ? "px" : "mm",
              .unit_length = in_pixels ? pixel_size_mm.value_or(1) : 1};
  for (const std::string& text : options.rules)
    rules.rules.push_back(read_grading_rule(text, rules.terms, recipe, &names));
  rules_ = std::make_shared<const Rules>(std::move(rules));
}

std::vector<FiredRule> Grader::grade(std::span<Region> regions, const Record& part,
                                     std::span<const Region> defects) const {
  std::vector<FiredRule> fired;
  for (int index = 0; index < std::ssize(regions); ++index) {
    std::vector<FiredRule> deciding = deciding_rules(rules_->acting_on({part, defects, &regions[index]}, index));
    regions[index].tolerated = !deciding.empty() && lets_pass(deciding.front().conclusion);
    std::ranges::move(deciding, std::back_inserter(fired));
  }
  return fired;
}

std::vector<FiredRule> Grader::try_rules(const Record& part, int region) const {
  const RuleSubject subject{part, {}, &part.regions.at(region)};
  const fuzzy::Reader read = [&](const fuzzy::Condition& condition) { return rules_->reading(condition, subject); };
  const auto has_tally = [](const std::vector<fuzzy::Condition>& conditions) {
    return std::ranges::any_of(conditions, [](const fuzzy::Condition& condition) {
      return rule_variable(condition.variable).scope == RuleVariable::Scope::tally;
    });
  };
  std::vector<FiredRule> tried;
  for (const auto& [text, on_region, on_part, conclusion, grade] : rules_->rules) {
    if (on_region.alternatives.empty() || std::ranges::any_of(on_region.alternatives, has_tally)) continue;
    tried.push_back({text, conclusion, fuzzy::strength(on_region, rules_->conjunction, read), region,
                     fuzzy::reasons(on_region, read), grade});
  }
  std::ranges::stable_sort(tried, std::greater(), &FiredRule::strength);
  return tried;
}

std::vector<FiredRule> Grader::grade(const Record& part) const { return rules_->acting_on({part}, std::nullopt); }

}  // namespace kilnsight
