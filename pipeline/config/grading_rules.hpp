#pragma once

#include <span>
#include <string>
#include <string_view>

#include "kilnsight/fuzzy/rules.hpp"
#include "kilnsight/pipeline/names.hpp"

// What the plant's rules may say.

namespace kilnsight {

/// What one condition is read from.
struct RuleSubject {
  /// With its size, calibre and shade.
  const Record& part;
  /// Those of all its views that would stop it.
  std::span<const Region> defects;
  /// Null for a rule about the part alone.
  const Region* region = nullptr;
  /// The class in "count of pinhole"; empty for all.
  std::string_view of_class;
};

struct RuleVariable {
  enum class Scope {
    region,
    /// A sum over the part's defects. A rule with one acts on each of those.
    tally,
    part,
  };

  std::string_view name;
  Scope scope;
  /// Not a number where it was not measured. Null for a variable whose terms are names: class, shade and calibre.
  double (*of)(const RuleSubject&);
  /// 1 for a length, and 2 for an area.
  int dimensions = 0;
};

std::span<const RuleVariable> rule_variables();

/// Throws std::invalid_argument for any other name.
const RuleVariable& rule_variable(const std::string& name);

/// The names that rules may use, once there is a model.
struct RuleNames {
  Names classes;
  Names shades;
};

struct GradingRule {
  std::string text;
  /// Its alternatives are kept apart, so that one which holds for the part does not excuse every region.
  fuzzy::Rule on_region;
  fuzzy::Rule on_part;
  /// A grade that is not sold concludes `reject`.
  Conclusion conclusion = Conclusion::review;
  std::string grade;
};

/// Both throw InputError. `names` is null where they are not known yet.
fuzzy::Vocabulary grading_vocabulary(const GradingOptions& options);
GradingRule read_grading_rule(const std::string& text, const fuzzy::Vocabulary& terms, const Recipe& recipe,
                              const RuleNames* names);

}  // namespace kilnsight
