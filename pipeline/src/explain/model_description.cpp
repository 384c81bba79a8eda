#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/first_few.hpp"
#include "base/wording.hpp"
#include "kilnsight/pipeline/describe.hpp"
#include "kilnsight/pipeline/explain.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "kilnsight/pipeline/report.hpp"
#include "report/page.hpp"

namespace kilnsight {
namespace {

constexpr std::size_t kFeaturesShown = 15;

/// Neighbouring prototypes often come to the same words.
ModelDescription describe_without_repeats(const Model& model) {
  ModelDescription description = describe(model.specimens(), model.classes());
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
      "The rules put the first voter's prototypes into words, and decide nothing. Together they agree with the "
      "classifier on {} of the training specimens that the model keeps.",
      wording::percent(description.agreement));
}

std::span<const RankedFeature> best_features(const ModelDescription& description) {
  return first_few(description.features, kFeaturesShown);
}

nlohmann::ordered_json prototype_groups(const Model& model) {
  nlohmann::ordered_json groups = nlohmann::ordered_json::array();
  for (int label = 0; label < std::ssize(model.classes()); ++label) {
    nlohmann::ordered_json group;
    for (std::size_t index = 0; index < model.prototypes().size(); ++index) {
      const Prototype& prototype = model.prototypes()[index];
      if (prototype.label != label) continue;
      nlohmann::ordered_json& item = group["prototypes"].emplace_back();
      item["number"] = index + 1;
      item["picture"] = data_uri(prototype.patch);
      item["file"] = prototype.file;
      item["drawn"] = prototype.drawn;
    }
    if (group.is_null()) continue;
    group["name"] = model.classes()[label];
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace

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

std::filesystem::path write_model_report(const Model& model, const std::filesystem::path& folder) {
  std::filesystem::path file = prepare_report(folder);
  const ModelDescription description = describe_without_repeats(model);
  nlohmann::ordered_json page;
  page["title"] = "What the model knows";
  page["subject"] = classes_in_words(model);
  page["groups"] = prototype_groups(model);
  page["caveat"] = rules_caveat(description);
  for (const ExtractedRule& rule : description.rules) {
    nlohmann::ordered_json& row = page["rules"].emplace_back();
    row["number"] = rule.prototype + 1;
    row["picture"] = data_uri(model.prototypes().at(rule.prototype).patch);
    row["text"] = rule.text;
    row["covered"] = rule.covered;
    row["agreement"] = rule.covered > 0 ? wording::percent(rule.agreement) : "";
  }
  for (const RankedFeature& feature : best_features(description)) {
    nlohmann::ordered_json& row = page["features"].emplace_back();
    row["name"] = feature.name;
    row["meaning"] = feature.meaning;
    row["score"] = degree_text(feature.score);
    row["width"] = css_percent(feature.score);
  }
  write_page(file, "model.html", page);
  return file;
}

}  // namespace kilnsight
