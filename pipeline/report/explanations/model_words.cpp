#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "base/wording.hpp"
#include "kilnsight/pipeline/explain.hpp"
#include "report/explanations/describe.hpp"

namespace kilnsight {

ModelDescription short_description(const Model& model) {
  constexpr std::size_t kFeaturesShown = 15;
  ModelDescription description =
      describe(model.content().specimens, model.content().detectors.front().descriptor->features, model.classes());
  std::set<std::string> seen;
  std::erase_if(description.rules, [&](const ExtractedRule& rule) { return !seen.insert(rule.text).second; });
  description.features.resize(std::min(description.features.size(), kFeaturesShown));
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

std::string model_in_words(const Model& model) {
  const ModelDescription description = short_description(model);
  std::string words = wording::wrapped(printable(classes_in_words(model)) + '.');
  if (!description.rules.empty()) {
    words += '\n' + wording::wrapped(rules_caveat(description)) + "  prototype  covers  agrees  rule\n";
  }
  for (const ExtractedRule& rule : description.rules) {
    words += fmt::format("  {:>9}  {:>6}  {:>6}  {}\n", rule.prototype + 1, rule.covered,
                         rule.covered > 0 ? wording::percent(rule.agreement) : "-", printable(rule.text));
  }
  if (!description.features.empty()) words += "\nThe features that best separate the classes, from 0 to 1:\n";
  for (const RankedFeature& feature : description.features) {
    words += fmt::format("  {:.2f}  {}: {}\n", feature.score, feature.name, feature.meaning);
  }
  return words;
}

}  // namespace kilnsight
