#include "decide/grader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "config/grading_rules.hpp"
#include "kilnsight/fuzzy/rules.hpp"
#include "kilnsight/fuzzy/sets.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/names.hpp"

namespace kilnsight {
namespace {

constexpr double kActingStrength = 0.5;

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

}  // namespace kilnsight
