#include "config/grading.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "kilnsight/fuzzy/rules.hpp"
#include "kilnsight/fuzzy/sets.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {
namespace {

constexpr double kActingStrength = 0.5;
constexpr std::string_view kClassVariable = "class";

struct RegionMeasure {
  std::string_view name;
  double (*of)(const Region&);
  /// 1 for a length, and 2 for an area.
  int dimensions = 0;
};

constexpr RegionMeasure kRegionMeasures[] = {
    {"area", [](const Region& region) { return region.finding.area; }, 2},
    {"length", [](const Region& region) { return region.finding.length; }, 1},
    {"breadth", [](const Region& region) { return region.finding.breadth; }, 1},
    {"contrast", [](const Region& region) { return region.finding.contrast; }},
    {"membership", [](const Region& region) { return region.membership; }},
};

std::string usual_spelling(const std::string& variable) { return variable == "width" ? "breadth" : variable; }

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

struct GradingRule {
  std::string text;
  fuzzy::Rule rule;
  Conclusion conclusion = Conclusion::review;
};

/// `classes` is null where they are not known yet.
void check_graded_class(const std::string& name, const Names* classes) {
  if (name == "good") throw std::invalid_argument("a region is never of class good; use `membership`");
  if (classes != nullptr && std::ranges::count(*classes, name) == 0) {
    throw std::invalid_argument(fmt::format("the model has no class '{}', only {}", name, fmt::join(*classes, ", ")));
  }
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

bool fully_measured(const Region& region) {
  return std::ranges::all_of(kRegionMeasures, [&](const auto& measure) { return std::isfinite(measure.of(region)); }) &&
         std::ranges::all_of(region.finding.shares, [](double share) { return std::isfinite(share); });
}

/// Of the rules that act on one region, those that decide it.
std::vector<FiredRule> deciding_rules(std::vector<FiredRule> acting) {
  if (acting.empty()) return acting;
  std::ranges::stable_sort(acting, std::ranges::greater(),
                           [](const FiredRule& rule) { return std::pair(rule.strength, rule.conclusion); });
  const Conclusion winner = acting.front().conclusion;
  const auto agrees = [winner](const FiredRule& rule) { return rule.conclusion == winner; };
  if (winner != Conclusion::tolerate || std::ranges::all_of(acting, agrees)) {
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

  fuzzy::Reading reading(const fuzzy::Condition& condition, const Region& region) const {
    if (condition.variable == kClassVariable) {
      const auto label = std::ranges::find(classes, condition.term) - classes.begin();
      const double share = label < std::ssize(region.finding.shares) ? region.finding.shares[label] : std::nan("");
      return {.value = share, .degree = share, .measured = false};
    }
    const RegionMeasure& measure = region_measure(condition.variable);
    const double value = measure.of(region) / std::pow(unit_length, measure.dimensions);
    return {.value = value,
            .degree = fuzzy::degree(fuzzy::term_of(condition, terms), value),
            .unit = measure.dimensions == 0 ? "" : (measure.dimensions == 2 ? "sq " : "") + unit};
  }

  std::vector<FiredRule> acting_on(const Region& region, int index) const {
    const fuzzy::Reader read = [&](const fuzzy::Condition& condition) { return reading(condition, region); };
    std::vector<FiredRule> acting;
    for (const auto& [text, rule, conclusion] : rules) {
      if (conclusion == Conclusion::tolerate && !fully_measured(region)) continue;
      const double strength = fuzzy::strength(rule, conjunction, read);
      if (strength >= kActingStrength)
        acting.push_back({text, conclusion, strength, index, fuzzy::reasons(rule, read)});
    }
    return acting;
  }
};

Grader::Grader(const GradingOptions& options, const std::vector<std::string>& classes,
               std::optional<double> pixel_size_mm) {
  const bool in_pixels = options.unit == Unit::px || !pixel_size_mm;
  Rules rules{.terms = grading_vocabulary(options),
              .conjunction = options.conjunction,
              .classes = classes,
              .unit = in_pixels ? "px" : "mm",
              .unit_length = in_pixels ? pixel_size_mm.value_or(1) : 1};
  for (const std::string& text : options.rules) rules.rules.push_back(read_grading_rule(text, rules.terms, &classes));
  rules_ = std::make_shared<const Rules>(std::move(rules));
}

std::vector<FiredRule> Grader::grade(std::span<Region> regions) const {
  std::vector<FiredRule> fired;
  for (int index = 0; index < std::ssize(regions); ++index) {
    std::vector<FiredRule> deciding = deciding_rules(rules_->acting_on(regions[index], index));
    regions[index].tolerated = !deciding.empty() && deciding.front().conclusion == Conclusion::tolerate;
    std::ranges::move(deciding, std::back_inserter(fired));
  }
  return fired;
}

void check_grading_terms(const GradingOptions& options) { grading_vocabulary(options); }

void check_grading_rule(const std::string& text, const GradingOptions& options) {
  read_grading_rule(text, grading_vocabulary(options), nullptr);
}

}  // namespace kilnsight
