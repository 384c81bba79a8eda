#include "report/explanations/region_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/first_few.hpp"
#include "base/wording.hpp"

namespace kilnsight {

std::vector<std::size_t> explained_regions(const Record& record) {
  std::vector<std::size_t> order(record.regions.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<int> urgency(order.size());
  for (const FiredRule& rule : record.rules) {
    urgency.at(rule.region) = rule.conclusion == Conclusion::tolerate ? -1 : static_cast<int>(rule.conclusion);
  }
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t region) { return urgency[region]; });
  order.resize(std::min<std::size_t>(order.size(), 3));
  return order;
}

std::span<const PrototypeMatch> explained_prototypes(const Region& region) {
  return first_few(region.finding.prototypes, 3);
}

std::span<const FeatureWeight> explained_features(const Region& region) {
  return first_few(region.finding.features, 4);
}

std::string region_in_words(const Record& record, const Region& region) {
  const Finding& finding = region.finding;
  std::string place = fmt::format("x {}, y {}", finding.peak.x, finding.peak.y);
  if (region.page > 0) place += fmt::format(" of page {}", region.page + 1);
  if (record.files.size() > 1) place += " in " + region.file;
  return fmt::format("{0} by {1} {2}, area {3} sq {2}, contrast {4:.0f}%, around pixel {5}.{6}",
                     wording::measure(finding.length), wording::measure(finding.breadth), record.unit,
                     wording::measure(finding.area), 100 * std::abs(finding.contrast), place,
                     region.tolerated ? " A rule of the plant tolerates it." : "");
}

std::string deviation_in_words(const FeatureWeight& feature) {
  return fmt::format("{:.1f} standard deviations {} good surface", std::abs(feature.deviation),
                     feature.deviation < 0 ? "below" : "above");
}

std::vector<std::string> rules_in_words(const Record& record) {
  constexpr std::size_t kMostShown = 4;
  std::vector<FiredRule> rules = record.rules;
  std::ranges::stable_sort(rules, std::greater(), &FiredRule::conclusion);
  std::vector<std::string> lines;
  for (const FiredRule& rule : first_few(rules, kMostShown)) {
    lines.push_back(fmt::format("{}: strength {:.2f} on region {}, as {}.", rule.text, rule.strength, rule.region + 1,
                                fmt::join(rule.reasons, "; ")));
  }
  if (rules.size() > kMostShown) lines.push_back(fmt::format("The record lists {} more.", rules.size() - kMostShown));
  return lines;
}

}  // namespace kilnsight
