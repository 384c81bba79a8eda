#include "kilnsight/pipeline/explain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/first_few.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "decide/grader.hpp"
#include "report/explanations/region_words.hpp"

namespace kilnsight {
namespace {

std::string region_details_in_words(const Model& model, const Region& region) {
  std::string words;
  if (!region.finding.prototypes.empty()) words += "  Nearest prototypes, with the membership in each:\n";
  for (const PrototypeMatch& match : explained_prototypes(region)) {
    const Prototype& prototype = model.prototypes().at(match.prototype);
    words += fmt::format("    {:.2f}  {}, {} {}\n", match.membership, printable(model.classes().at(prototype.label)),
                         prototype.synthetic ? "synthetic, on" : "as in", printable(prototype.file));
  }
  if (!region.finding.features.empty()) words += "  What sets it apart, with each feature's share of the evidence:\n";
  for (const FeatureWeight& feature : explained_features(region)) {
    words += fmt::format("    {:>3.0f}%  {}: {}\n", 100 * feature.share, feature.meaning, deviation_in_words(feature));
  }
  return words;
}

// Whoever wrote a rule for such a region wants to know which of its conditions failed.
std::string unmet_rules_in_words(const Inspector& inspector, const Record& record, int region) {
  constexpr std::size_t kMostShown = 3;
  if (std::ranges::count(record.rules, std::optional(region), &FiredRule::region) > 0) return "";
  const Grader grader(inspector.recipe(), {inspector.model().classes(), inspector.model().shades()});
  const std::vector<FiredRule> tried = grader.try_rules(record, region);
  std::string words = tried.empty() ? "" : "  No rule acts on it. These come nearest, with each condition's degree:\n";
  for (const FiredRule& rule : first_few(tried, kMostShown))
    words += wording::wrapped(printable(rule_in_words(rule)), "    ");
  return words;
}

}  // namespace

std::string explain_in_words(const Inspector& inspector, const Record& record) {
  std::string words = wording::wrapped(printable(record.part + ": " + explain_route(inspector, record)));
  if (record.score) {
    const double automatic = inspector.recipe().routing.automatic_above;
    words += fmt::format("Its score is {:.2f}; under {:.2f} is good, and over {:.2f} is a confident defect.\n",
                         *record.score, inspector.score_at(automatic), inspector.score_at(1 - automatic));
    words += "Memberships are degrees from 0 to 1, not probabilities.\n";
  }
  if (record.face) words += fmt::format("It shows face {} of the print.\n", record.face->number);
  for (const std::string& line : measures_in_words(record)) words += wording::wrapped(printable(line));
  if (!record.rules.empty()) words += "\nThe plant's rules that fired:\n";
  for (const std::string& rule : rules_in_words(record)) words += wording::wrapped(printable(rule), "  ");

  const std::vector<std::size_t> explained = explained_regions(record);
  for (const std::size_t index : explained) {
    const Region& region = record.regions[index];
    words += fmt::format("\nRegion {}: {}, with membership {:.2f} in defective\n  {}\n{}", index + 1,
                         printable(region.class_name), region.membership, printable(region_in_words(record, region)),
                         region_details_in_words(inspector.model(), region));
    words += unmet_rules_in_words(inspector, record, static_cast<int>(index));
  }
  if (const std::size_t rest = record.regions.size() - explained.size(); rest > 0) {
    words += fmt::format("\nThe record lists {}.\n", wording::counted(rest, "more region"));
  }
  return words;
}

}  // namespace kilnsight
