#include "base/statistics.hpp"

#include <algorithm>
#include <unsupported/Eigen/SpecialFunctions>

namespace kilnsight {

double area_under_roc(std::vector<double> good, const std::vector<double>& defective) {
  std::ranges::sort(good);
  double wins = 0;
  for (const double score : defective) {
    const auto [first_tie, past_ties] = std::equal_range(good.begin(), good.end(), score);
    wins += static_cast<double>(first_tie - good.begin()) + static_cast<double>(past_ties - first_tie) / 2;
  }
  return wins / (static_cast<double>(good.size()) * static_cast<double>(defective.size()));
}

double binomial_upper_bound(std::size_t events, std::size_t trials, double confidence) {
  if (events >= trials) return 1;
  // P(more than k events in n trials) is the incomplete beta function I_p(k + 1, n - k), which rises with p.
  const auto a = static_cast<double>(events + 1);
  const auto b = static_cast<double>(trials - events);
  double low = 0;
  double high = 1;
  while (high - low > 1e-14) {
    const double middle = (low + high) / 2;
    (Eigen::numext::betainc(a, b, middle) < confidence ? low : high) = middle;
  }
  return high;
}

}  // namespace kilnsight
