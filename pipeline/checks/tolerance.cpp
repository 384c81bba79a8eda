#include "checks/tolerance.hpp"

#include <algorithm>
#include <cfloat>

namespace kilnsight {

Tolerance fit_tolerance(std::vector<double> values, const Margin& margin) {
  // At each end, this share of the values must be admitted by the rest.
  constexpr double kDoubtedShare = 0.1;
  if (margin.sides == Margin::Sides::neither) return {};
  std::ranges::sort(values);
  const std::size_t last = values.size() - 1;
  std::size_t low =
      std::min(last / 2, static_cast<std::size_t>(std::ceil(kDoubtedShare * static_cast<double>(values.size()))));
  std::size_t high = last - low;

  while (true) {
    const double least = values[low];
    const double most = values[high];
    const double beyond =
        std::max(margin.least, margin.relative ? std::pow(most / std::max(least, DBL_MIN), margin.of_range)
                                               : margin.of_range * (most - least));
    Tolerance tolerance;
    if (margin.sides != Margin::Sides::above) tolerance.least = margin.relative ? least / beyond : least - beyond;
    if (margin.sides != Margin::Sides::below)
      tolerance.most = std::clamp(margin.relative ? most * beyond : most + beyond, margin.floor, margin.ceiling);

    // On a side without a limit, an odd value would only stretch the range.
    const bool lower = tolerance.least && low > 0 && tolerance.allows(values[low - 1]);
    const bool higher = tolerance.most && high < last && tolerance.allows(values[high + 1]);
    if (!lower && !higher) return tolerance;
    low -= lower ? 1 : 0;
    high += higher ? 1 : 0;
  }
}

}  // namespace kilnsight
