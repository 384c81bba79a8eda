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
    if (rule.region)
      urgency.at(*rule.region) = record.regions.at(*rule.region).tolerated ? -1 : static_cast<int>(rule.conclusion);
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

std::string subject_in_words(const FiredRule& rule) {
  return rule.region ? fmt::format("region {}", *rule.region + 1) : "the part";
}

std::vector<std::string> measures_in_words(const Record& record) {
  std::vector<std::string> lines;
  if (record.prior != 0) {
    lines.push_back(fmt::format(
        "The surface as a whole is more like that of the {} training parts, which {} the score by {:.2f}.",
        record.prior > 0 ? "defective" : "good", record.prior > 0 ? "raises" : "lowers", std::abs(record.prior)));
  }
  if (const auto& size = record.size) {
    const auto worst = [](const std::array<double, 4>& errors) {
      return std::abs(*std::ranges::max_element(errors, {}, [](double error) { return std::abs(error); }));
    };
    lines.push_back(fmt::format("Sides {:.2f} {}; out of straight by {:.2f}, and of square by {:.2f}.",
                                fmt::join(size->sides, ", "), record.unit, worst(size->straightness),
                                worst(size->rectangularity)));
  }
  if (const auto& shade = record.shade) {
    std::string words =
        fmt::format("Colour L* {:.1f}, a* {:.1f}, b* {:.1f}", shade->colour[0], shade->colour[1], shade->colour[2]);
    if (shade->delta_e) words += fmt::format("; delta E {:.2f} from the standard", *shade->delta_e);
    for (const auto& [name, degree] : shade->memberships) words += fmt::format("; shade {} {:.2f}", name, degree);
    lines.push_back(words + '.');
  }
  return lines;
}

std::string rule_in_words(const FiredRule& rule) {
  return fmt::format("{}: strength {:.2f} on {}, as {}.", rule.text, rule.strength, subject_in_words(rule),
                     fmt::join(rule.reasons, "; "));
}

std::vector<std::string> rules_in_words(const Record& record) {
  constexpr std::size_t kMostShown = 4;
  std::vector<FiredRule> rules = record.rules;
  std::ranges::stable_sort(rules, std::greater(), &FiredRule::conclusion);
  std::vector<std::string> lines;
  for (const FiredRule& rule : first_few(rules, kMostShown)) lines.push_back(rule_in_words(rule));
  if (rules.size() > kMostShown) lines.push_back(fmt::format("The record lists {} more.", rules.size() - kMostShown));
  return lines;
}

}  // namespace kilnsight
