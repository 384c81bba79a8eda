#include "checks/makeup_limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "kilnsight/fuzzy/quantile.hpp"

namespace kilnsight {

MakeupLimits MakeupLimits::fit(std::span<const features::Makeup> parts) {
  // Lighting can shade or tint a wide area a little, so a slight departure must cover far more to count.
  constexpr float kLeastPlainChange = 0.0005F;
  constexpr float kLeastSlightChange = 0.1F;
  MakeupLimits limits;
  std::vector<float> shares(parts.size());
  for (std::size_t k = 0; k < features::kDepartures.size(); ++k) {
    std::ranges::transform(parts, shares.begin(), [&](const features::Makeup& part) { return part.at(k); });
    const float least = fuzzy::quantile(shares, 0.002);
    const float most = fuzzy::quantile(shares, 0.998);
    const float margin =
        std::max(most - least, features::kDepartures.at(k).plain ? kLeastPlainChange : kLeastSlightChange);
    limits.least.at(k) = std::max(0.0F, least - margin);
    limits.most.at(k) = most + margin;
  }
  return limits;
}

std::optional<Mismatch> MakeupLimits::check(const features::Makeup& makeup, double area) const {
  std::optional<Mismatch> worst;
  for (std::size_t k = 0; k < makeup.size(); ++k) {
    const double excess = area * (makeup.at(k) - most.at(k));
    const bool missing = makeup.at(k) < least.at(k);
    if (!missing && excess <= (worst ? worst->area : 0)) continue;
    worst = {fmt::format("{:.2f}% of the surface is {} than the rest; training allows {:.2f}% to {:.2f}%",
                         100 * makeup.at(k), features::kDepartures.at(k).words, 100 * least.at(k), 100 * most.at(k))};
    if (missing) break;
    worst->area = excess;
  }
  return worst;
}

}  // namespace kilnsight
