#include "report/explanations/model_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/first_few.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "kilnsight/pipeline/explain.hpp"
#include "report/explanations/describe.hpp"

namespace kilnsight {
namespace {

constexpr std::size_t kFeaturesShown = 15;

}  // namespace

ModelDescription describe_without_repeats(const Model& model) {
  ModelDescription description =
      describe(model.content().specimens, model.content().detectors.front().descriptor->features, model.classes());
  std::set<std::string> seen;
  std::erase_if(description.rules, [&](const ExtractedRule& rule) { return !seen.insert(rule.text).second; });
  return description;
}

std::string classes_in_words(const Model& model) {
  std::vector<std::string> items;
  for (int label = 0; label < std::ssize(model.classes()); ++label) {
    const auto count = std::ranges::count(model.prototypes(), label, &Prototype::label);
    if (count > 0) items.push_back(fmt::format("{} {}", count, model.classes()[label]));
  }
  return fmt::format("Model {} has {}: {}", model.id(), wording::counted(model.prototypes().size(), "prototype"),
                     fmt::join(items, ", "));
}

std::string rules_caveat(const ModelDescription& description) {
  return fmt::format(
      "These rules put some of the prototypes into words, and decide nothing. Together they agree with the "
      "classifier on {} of the sample cells that the model keeps from training.",
      wording::percent(description.agreement));
}

std::span<const RankedFeature> best_features(const ModelDescription& description) {
  return first_few(description.features, kFeaturesShown);
}

std::string model_in_words(const Model& model) {
  const ModelDescription description = describe_without_repeats(model);
  std::string words = wording::wrapped(printable(classes_in_words(model)) + '.');
  if (!description.rules.empty()) {
    words += '\n' + wording::wrapped(rules_caveat(description)) + "  prototype  covers  agrees  rule\n";
  }
  for (const ExtractedRule& rule : description.rules) {
    words += fmt::format("  {:>9}  {:>6}  {:>6}  {}\n", rule.prototype + 1, rule.covered,
                         rule.covered > 0 ? wording::percent(rule.agreement) : "-", printable(rule.text));
  }
  if (!description.features.empty()) words += "\nThe features that best separate the classes, from 0 to 1:\n";
  for (const RankedFeature& feature : best_features(description)) {
    words += fmt::format("  {:.2f}  {}: {}\n", feature.score, feature.name, feature.meaning);
  }
  return words;
}

}  // namespace kilnsight
