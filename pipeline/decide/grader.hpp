#pragma once

#include <memory>
#include <span>
#include <vector>

#include "config/grading_rules.hpp"

namespace kilnsight {

/// Applies the plant's own rules. Immutable, and cheap to copy.
class Grader {
 public:
  /// Throws InputError for a bad term or rule, or a name that the model lacks. With a pixel size, what is graded is
  /// measured in millimetres.
  Grader(const Recipe& recipe, const RuleNames& names);

  /// Sets each region's `tolerated`, and returns the rules that decided, region by region, the strongest first. The
  /// `part` has its size and shade, and its `defects` are what a rule counts.
  ///
  /// A rule acts from a strength of one half. A grade that is not sold wins. Otherwise the conclusion of the strongest
  /// rule does, and the stricter one wins a tie. A region is never tolerated or given a sellable grade against a
  /// stricter rule that acts (it goes to review), nor if one of its measures is not finite.
  std::vector<FiredRule> grade(std::span<Region> regions, const Record& part, std::span<const Region> defects) const;

  /// The rules about size and shade alone that act.
  std::vector<FiredRule> grade(const Record& part) const;

  /// Each rule that could act on a region, however weakly it holds, the strongest first. Rules that count or sum
  /// defects are left out, since a record does not list them all.
  std::vector<FiredRule> try_rules(const Record& part, int region) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace kilnsight
