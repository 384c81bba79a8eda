#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kilnsight/pipeline/record.hpp"

namespace kilnsight {

/// Applies the plant's own rules to regions. Immutable, and cheap to copy.
class Grader {
 public:
  /// `classes` are the model's. Throws InputError for a bad term or rule, or a class that the model lacks.
  /// With a pixel size, the regions to grade are measured in millimetres.
  Grader(const GradingOptions& options, const std::vector<std::string>& classes,
         std::optional<double> pixel_size_mm = {});

  /// Sets each region's `tolerated`, and returns the rules that decided, region by region, the strongest first.
  ///
  /// A rule acts from a strength of one half. The conclusion of the strongest rule wins, and the stricter one wins a
  /// tie. A region is never tolerated against another rule that acts (it goes to review), nor if one of its measures
  /// is not finite.
  std::vector<FiredRule> grade(std::span<Region> regions) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace kilnsight
