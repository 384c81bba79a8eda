#include "explain/region_words.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/first_few.hpp"
#include "base/wording.hpp"

namespace kilnsight {

std::span<const Region> explained_regions(const Record& record) { return first_few(record.regions, 3); }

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
  return fmt::format("{} by {} {} at {}; contrast {:.0f}%.{}", wording::measure(finding.length),
                     wording::measure(finding.breadth), record.unit, place, 100 * std::abs(finding.contrast),
                     region.tolerated ? " A rule of the plant tolerates it." : "");
}

std::string deviation_in_words(const FeatureWeight& feature) {
  return fmt::format("{:.1f} standard deviations {} good surface", std::abs(feature.deviation),
                     feature.deviation < 0 ? "below" : "above");
}

std::string rule_in_words(const FiredRule& rule) {
  return fmt::format("{}: strength {:.2f} on region {}, as {}.", rule.text, rule.strength, rule.region + 1,
                     fmt::join(rule.reasons, "; "));
}

}  // namespace kilnsight
