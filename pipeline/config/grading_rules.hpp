#pragma once

#include "kilnsight/fuzzy/rules.hpp"
#include "kilnsight/pipeline/names.hpp"

// What the plant's rules may say.
namespace kilnsight {

inline constexpr std::string_view kClassVariable = "class";

struct RegionMeasure {
  std::string_view name;
  double (*of)(const Region&);
  /// 1 for a length, and 2 for an area.
  int dimensions = 0;
};

inline constexpr RegionMeasure kRegionMeasures[] = {
    {"area", [](const Region& region) { return region.finding.area; }, 2},
    {"length", [](const Region& region) { return region.finding.length; }, 1},
    {"breadth", [](const Region& region) { return region.finding.breadth; }, 1},
    {"contrast", [](const Region& region) { return region.finding.contrast; }},
    {"membership", [](const Region& region) { return region.membership; }},
};

/// Throws std::invalid_argument for any other name.
const RegionMeasure& region_measure(const std::string& name);

struct GradingRule {
  std::string text;
  fuzzy::Rule rule;
  Conclusion conclusion = Conclusion::review;
};

/// Both throw InputError. `classes` is null where they are not known yet.
fuzzy::Vocabulary grading_vocabulary(const GradingOptions& options);
GradingRule read_grading_rule(const std::string& text, const fuzzy::Vocabulary& terms, const Names* classes);

}  // namespace kilnsight
