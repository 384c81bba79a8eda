#include "kilnsight/fuzzy/extraction.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "kilnsight/fuzzy/quantile.hpp"
#include "kilnsight/fuzzy/sets.hpp"
#include "numeric/validation.hpp"

namespace kilnsight::fuzzy {
namespace {

/// Five terms with corners at percentiles, rounded so that a person can read them. None for a constant.
std::vector<Term> percentile_terms(const Vector& values) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  const double range = values.maxCoeff() - values.minCoeff();
  const double spread = std::max(quantile(values, 0.75) - quantile(values, 0.25), range / 1000);
  if (spread < 1e-100) return {};
  const double digits = std::pow(10, 2 - std::floor(std::log10(spread)));
  const auto at = [&](double share) { return std::round(quantile(values, share) * digits) / digits; };
  return {{"low", Shape::trapezoid, {-kEndless, -kEndless, at(0.25), at(0.5)}},
          {"high", Shape::trapezoid, {at(0.5), at(0.75), kEndless, kEndless}},
          {"medium", Shape::trapezoid, {at(0.15), at(0.4), at(0.6), at(0.85)}},
          {"very_low", Shape::trapezoid, {-kEndless, -kEndless, at(0.05), at(0.25)}},
          {"very_high", Shape::trapezoid, {at(0.75), at(0.95), kEndless, kEndless}}};
}

/// Every condition that a rule could use, and each sample's degree in it.
struct CandidateConditions {
  Vocabulary terms;
  std::vector<Condition> conditions;
  std::vector<std::vector<float>> degrees;

  explicit CandidateConditions(const Classified& data) {
    for (Eigen::Index feature = 0; feature < data.samples.cols(); ++feature) {
      const Vector values = data.samples.col(feature);
      const std::string& name = data.features[feature];
      for (const Term& term : terms[name] = percentile_terms(values)) {
        conditions.push_back({name, term.name});
        std::ranges::transform(values, std::back_inserter(degrees.emplace_back()),
                               [&](double value) { return static_cast<float>(degree(term, value)); });
      }
    }
  }
};

/// Grows one rule by the condition that most raises its F-measure: its strength on the cluster against its strength on
/// the other classes.
class RuleGrower {
 public:
  RuleGrower(const Classified& data, const CandidateConditions& candidates, int centre, int conclusion)
      : candidates_(candidates) {
    for (int row = 0; row < data.samples.rows(); ++row) {
      if (data.verdicts[row] != conclusion) {
        others_.push_back({row});
      } else if (data.centres[row] == centre) {
        members_.push_back({row});
      }
    }
    cluster_size_ = static_cast<double>(members_.size());
  }

  std::vector<Condition> grow(int most) {
    constexpr double kLeastGain = 0.005;
    std::vector<Condition> conditions;
    double reached = 0;
    while (std::ssize(conditions) < most) {
      const Choice best = best_choice();
      if (best.f_measure <= (conditions.empty() ? 0 : reached + kLeastGain)) break;
      reached = best.f_measure;
      conditions.push_back(candidates_.conditions[best.candidate]);
      conditions.back().negated = best.negated;
      narrow(members_, best);
      narrow(others_, best);
    }
    return conditions;
  }

 private:
  struct Covered {
    int row = 0;
    float strength = 1;
  };

  struct Choice {
    std::size_t candidate = 0;
    bool negated = false;
    double f_measure = 0;
  };

  float strength_with(const Covered& sample, const Choice& choice) const {
    const float met = candidates_.degrees[choice.candidate][sample.row];
    return std::min(sample.strength, choice.negated ? 1 - met : met);
  }

  double total_with(const std::vector<Covered>& samples, const Choice& choice) const {
    double total = 0;
    for (const Covered& sample : samples) total += strength_with(sample, choice);
    return total;
  }

  Choice best_choice() const {
    // A plain condition reads better, so a negated one must beat it clearly.
    constexpr double kNegationCost = 0.98;
    Choice best;
    for (const bool negated : {false, true}) {
      for (std::size_t candidate = 0; candidate < candidates_.conditions.size(); ++candidate) {
        Choice choice{candidate, negated};
        const double hits = total_with(members_, choice);
        if (2 * hits / (hits + cluster_size_) <= best.f_measure) continue;
        choice.f_measure = 2 * hits / (hits + cluster_size_ + total_with(others_, choice));
        if (choice.f_measure * (negated && !best.negated ? kNegationCost : 1) > best.f_measure) best = choice;
      }
    }
    return best;
  }

  void narrow(std::vector<Covered>& samples, const Choice& choice) const {
    for (Covered& sample : samples) sample.strength = strength_with(sample, choice);
    std::erase_if(samples, [](const Covered& sample) { return sample.strength == 0; });
  }

  const CandidateConditions& candidates_;
  std::vector<Covered> members_;
  std::vector<Covered> others_;
  double cluster_size_ = 0;
};

/// Each centre that is nearest to some sample, with the commonest verdict among those.
std::vector<std::pair<int, int>> main_classes(const Classified& data) {
  std::map<int, std::vector<int>> votes;
  for (std::size_t row = 0; row < data.centres.size(); ++row) {
    ++votes.try_emplace(data.centres[row], data.classes.size()).first->second[data.verdicts[row]];
  }
  std::vector<std::pair<int, int>> result;
  result.reserve(votes.size());
  for (const auto& [centre, counts] : votes) {
    result.emplace_back(centre, static_cast<int>(std::ranges::max_element(counts) - counts.begin()));
  }
  return result;
}

void add_rule(Extraction& result, Rule rule, int centre, const Vocabulary& terms) {
  for (const Condition& condition : rule.alternatives.front()) {
    std::vector<Term>& used = result.base.terms[condition.variable];
    if (std::ranges::count(used, condition.term, &Term::name) == 0) used.push_back(term_of(condition, terms));
  }
  result.base.rules.push_back(std::move(rule));
  result.support.push_back({.centre = centre});
}

void measure_agreement(const Classified& data, Extraction& result) {
  const RuleClassifier classifier(result.base, data.features);
  for (Eigen::Index row = 0; row < data.samples.rows(); ++row) {
    const std::string& verdict = data.classes[data.verdicts[row]];
    const Vector strengths = classifier.strengths(data.samples.row(row));
    for (int rule = 0; rule < strengths.size(); ++rule) {
      if (strengths[rule] < 0.5) continue;
      ++result.support[rule].covered;
      if (result.base.rules[rule].conclusion == verdict) ++result.support[rule].agreement;
    }
    Eigen::Index fused = 0;
    if (classifier.fuse(strengths).maxCoeff(&fused) > 0 && classifier.conclusions()[fused] == verdict) {
      ++result.agreement;
    }
  }
  for (RuleSupport& rule : result.support) rule.agreement /= std::max(rule.covered, 1);
  result.agreement /= static_cast<double>(data.samples.rows());
}

}  // namespace

Extraction extract_rules(const Classified& data, int most_conditions) {
  check_samples(data.samples);
  check_features(data.samples, std::ssize(data.features));
  check_labels(data.verdicts, data.samples.rows(), std::ssize(data.classes));
  if (data.centres.size() != data.verdicts.size()) throw std::invalid_argument("each sample needs a nearest centre");

  const CandidateConditions candidates(data);
  const std::vector<std::pair<int, int>> clusters = main_classes(data);
  std::vector<std::vector<Condition>> grown(clusters.size());
  tbb::parallel_for(std::size_t{0}, clusters.size(), [&](std::size_t index) {
    grown[index] = RuleGrower(data, candidates, clusters[index].first, clusters[index].second).grow(most_conditions);
  });

  Extraction result;
  for (std::size_t index = 0; index < clusters.size(); ++index) {
    const auto [centre, conclusion] = clusters[index];
    if (!grown[index].empty()) add_rule(result, {{grown[index]}, data.classes[conclusion]}, centre, candidates.terms);
  }
  if (!result.base.rules.empty()) measure_agreement(data, result);
  return result;
}

}  // namespace kilnsight::fuzzy
