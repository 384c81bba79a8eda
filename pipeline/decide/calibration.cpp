#include "decide/calibration.hpp"

#include <algorithm>
#include <cmath>

#include <numeric>

namespace kilnsight {
namespace {

struct CalibrationOptions {
  /// The least distance between the anchors, in log-odds, so that some parts are left to review.
  double narrowest_band = 1;
  /// The lowest scores of a few parts say little of the next part's. The rate asked for is halved at this many parts,
  /// with real defects and with synthetic ones.
  double few_defective_parts = 18;
  double few_good_parts = 8;
  /// About one real defect in this many is taken to be as faint as a person can see.
  double faintest_one_in = 8;
  /// A backbone finds many real defects that are as faint as that, though few of the synthetic ones.
  double faintest_one_in_with_backbone = 13;
  /// Plain synthetic defects tell nothing of faint ones. So at the usual rate, no part passes with higher log-odds.
  double loosest_beside_plain = 1.5;
};
constexpr CalibrationOptions kCalibration;

// The anchors are memberships of 0.8 and 0.2, whatever bands the recipe then draws.
const double kAnchorLogit = std::log(4.0);

double upper_tail(std::vector<double> scores, double rate) {
  for (double& score : scores) score = -score;
  return -lower_tail(std::move(scores), rate);
}

double allowing_for_few(double rate, int parts, double few) { return rate * parts / (parts + few); }

double synthetic_threshold(const HeldOutScores& scores, double rate) {
  if (scores.faintest && !scores.synthetic.empty()) {
    const double allowed = allowing_for_few(rate, scores.synthetic_parts, kCalibration.few_good_parts);
    const double one_in = scores.backbone ? kCalibration.faintest_one_in_with_backbone : kCalibration.faintest_one_in;
    return lower_tail(scores.synthetic, 1 - std::pow(1 - allowed, one_in));
  }
  const double loosest = kCalibration.loosest_beside_plain + std::log(rate / RoutingOptions().max_escape_rate);
  return scores.synthetic.empty() ? loosest : std::min(loosest, lower_tail(scores.synthetic, rate));
}

// The strictest that the defects call for. Caught ones can only lower it.
double loosest_threshold(const HeldOutScores& scores, double rate) {
  std::vector<double> real = scores.defective;
  real.insert(real.end(), scores.caught.begin(), scores.caught.end());
  if (scores.defective_parts >= kEnoughDefectiveParts) {
    // Shots of one part score alike, so they fill the tail without telling much more about the next part.
    const double shots = static_cast<double>(scores.defective.size()) / scores.defective_parts;
    const double few = kCalibration.few_defective_parts * std::sqrt(shots);
    const double allowed = allowing_for_few(rate, scores.defective_parts, few);
    return std::min(lower_tail(scores.defective, allowed), lower_tail(real, allowed));
  }
  const double synthetic = synthetic_threshold(scores, rate);
  if (real.empty()) return synthetic;
  // A handful of scores says nothing of a tail's shape, so below the lowest the rate counts as odds.
  const double lowest_rate = std::max(rate, 1 / (1 + static_cast<double>(real.size())));
  const double margin = kCalibration.narrowest_band - std::log(rate / RoutingOptions().max_escape_rate);
  return std::min(synthetic, lower_tail(real, lowest_rate) - std::max(0.0, margin));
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
  const double loosest = loosest_threshold(scores, routing.max_escape_rate);
  // A long guess beyond the worst good part would leave plain defects undecided.
  double fail = std::min(upper_tail(scores.good, routing.max_false_reject_rate),
                         std::ranges::max(scores.good) + 2 * kCalibration.narrowest_band);
  pass_ = loosest;
  if (const double room = loosest - fail; room > 0) {
    pass_ = fail + room / 3;
    fail += 2 * room / 3;
  }
  if (before_rules != nullptr) pass_ = std::clamp(before_rules->pass_, std::min(pass_, loosest), loosest);
  fail = std::max(fail, pass_ + kCalibration.narrowest_band);
  middle_ = (pass_ + fail) / 2;
  slope_ = 2 * kAnchorLogit / (fail - pass_);
}

double Calibration::good_membership(double score) const { return 1 / (1 + std::exp(slope_ * (score - middle_))); }

double Calibration::score_at(double good_membership) const {
  return middle_ + std::log(1 / good_membership - 1) / slope_;
}

}  // namespace kilnsight
