#include <nlohmann/json.hpp>

#include "base/wording.hpp"
#include "kilnsight/pipeline/report.hpp"
#include "model/model_data.hpp"
#include "report/explanations/describe.hpp"
#include "report/pages/page.hpp"
#include "report/pictures/pictures.hpp"

namespace kilnsight {
namespace {

nlohmann::ordered_json prototype_groups(const Model& model) {
  // The backbone's come last. They are hundreds of pieces of good surface, and would bury the rest.
  const ModelData& content = model.content();
  const std::size_t shown =
      model.prototypes().size() -
      (content.backbone ? content.detectors.back().classifier.members.front().prototypes.labels.size() : 0);
  nlohmann::ordered_json groups = nlohmann::ordered_json::array();
  for (int label = 0; label < std::ssize(model.classes()); ++label) {
    nlohmann::ordered_json group;
    for (std::size_t index = 0; index < shown; ++index) {
      const Prototype& prototype = model.prototypes()[index];
      if (prototype.label != label) continue;
      nlohmann::ordered_json& item = group["prototypes"].emplace_back();
      item["number"] = index + 1;
      item["picture"] = data_uri(prototype.patch);
      item["file"] = prototype.file;
      item["synthetic"] = prototype.synthetic;
    }
    if (group.is_null()) continue;
    group["name"] = model.classes()[label];
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace

std::filesystem::path write_model_report(const Model& model, const std::filesystem::path& folder) {
  std::filesystem::path file = prepare_report(folder);
  const ModelDescription description = short_description(model);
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
  for (const RankedFeature& feature : description.features) {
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
