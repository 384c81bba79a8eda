#include "decide/calibration.hpp"

#include <algorithm>
#include <cmath>

#include <numeric>

namespace kilnsight {
namespace {

constexpr int kEnoughDefectiveParts = 20;
// The anchors are memberships of 0.8 and 0.2, whatever bands the recipe then draws.
const double kAnchorLogit = std::log(4.0);
constexpr double kNarrowestBand = 1;

double upper_tail(std::vector<double> scores, double rate) {
  for (double& score : scores) score = -score;
  return -lower_tail(std::move(scores), rate);
}

// The strictest that real and synthetic defects call for. Real ones may be fainter than any synthetic, so nothing
// passes that the classifier itself takes for a defect by a clear margin.
double provisional_threshold(const HeldOutScores& scores, double rate) {
  constexpr double kLoosest = 1.5;
  double pass = kLoosest;
  if (!scores.synthetic.empty()) pass = std::min(pass, lower_tail(scores.synthetic, rate));
  if (scores.defective.empty()) return pass;
  // A handful of scores says nothing of a tail's shape.
  const double lowest_rate = 1 / (1 + static_cast<double>(scores.defective.size()));
  return std::min(pass, lower_tail(scores.defective, std::max(rate, lowest_rate)) - kNarrowestBand);
}

}  // namespace

double lower_tail(std::vector<double> scores, double rate) {
  std::ranges::sort(scores);
  // A further score falls below the kth lowest of n with chance k / (n + 1).
  const auto count = static_cast<double>(scores.size());
  const double rank = std::clamp(rate * (count + 1), 1e-6, count);
  if (rank >= 1) {
    const auto below = static_cast<std::size_t>(rank);
    return std::lerp(scores[below - 1], scores[std::min(below, scores.size() - 1)], rank - std::floor(rank));
  }
  // Below the lowest, the tail is taken to be exponential, with the scale of the lowest few.
  const auto few = std::min<std::ptrdiff_t>(std::ssize(scores) - 1, 8);
  const double scale = few == 0 ? 1 : scores[few] - std::accumulate(scores.begin(), scores.begin() + few, 0.0) / few;
  return scores.front() + scale * std::log(rank);
}

Calibration::Calibration(const HeldOutScores& scores, const RoutingOptions& routing, const Calibration* before_rules)
    : provisional_(scores.defective_parts < kEnoughDefectiveParts) {
  const double loosest = provisional_ ? provisional_threshold(scores, routing.max_escape_rate)
                                      : lower_tail(scores.defective, routing.max_escape_rate);
  // A long guess beyond the worst good part would leave plain defects undecided.
  double fail = std::min(upper_tail(scores.good, routing.max_false_reject_rate),
                         std::ranges::max(scores.good) + 2 * kNarrowestBand);
  pass_ = loosest;
  if (const double room = loosest - fail; room > 0) {
    pass_ = fail + room / 3;
    fail += 2 * room / 3;
  }
  if (before_rules != nullptr) pass_ = std::clamp(before_rules->pass_, std::min(pass_, loosest), loosest);
  fail = std::max(fail, pass_ + kNarrowestBand);
  middle_ = (pass_ + fail) / 2;
  slope_ = 2 * kAnchorLogit / (fail - pass_);
}

double Calibration::good_membership(double score) const { return 1 / (1 + std::exp(slope_ * (score - middle_))); }

double Calibration::score_at(double good_membership) const {
  return middle_ + std::log(1 / good_membership - 1) / slope_;
}

}  // namespace kilnsight
