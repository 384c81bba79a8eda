#include <nlohmann/json.hpp>

#include "kilnsight/pipeline/explain.hpp"
#include "report/explanations/region_words.hpp"
#include "report/pictures/pictures.hpp"
#include "report/records/record_values.hpp"

namespace kilnsight {
namespace {

constexpr int kFaceSide = 400;

nlohmann::ordered_json region_explanation(const Model& model, const Record& record, const Region& region) {
  nlohmann::ordered_json json;
  json["region"] = &region - record.regions.data();
  json["class"] = region.class_name;
  json["membership"] = region.membership;
  json["tolerated"] = region.tolerated;
  json["summary"] = region_in_words(record, region);
  json["prototypes"] = nlohmann::ordered_json::array();
  json["features"] = nlohmann::ordered_json::array();
  for (const PrototypeMatch& match : explained_prototypes(region)) {
    const Prototype& prototype = model.prototypes().at(match.prototype);
    nlohmann::ordered_json& item = json["prototypes"].emplace_back();
    item["class"] = model.classes().at(prototype.label);
    item["membership"] = match.membership;
    item["file"] = prototype.file;
    item["drawn"] = prototype.synthetic;
    item["picture"] = data_uri(prototype.patch);
  }
  for (const FeatureWeight& feature : explained_features(region)) {
    nlohmann::ordered_json& item = json["features"].emplace_back();
    item["name"] = feature.name;
    item["meaning"] = feature.meaning;
    item["deviation"] = feature.deviation;
    item["share"] = feature.share;
  }
  return json;
}

}  // namespace

nlohmann::ordered_json explanation_json(const Inspector& inspector, const Record& record) {
  nlohmann::ordered_json json;
  json["summary"] = explain_route(inspector, record);
  json["rules"] = rules_json(record);
  json["measures"] = measures_in_words(record);
  json["face"] = nullptr;
  if (record.face)
    json["face"] = {{"number", record.face->number},
                    {"picture", data_uri(inspector.model().face_picture(*record.face, kFaceSide))}};
  json["regions"] = nlohmann::ordered_json::array();
  for (const std::size_t index : explained_regions(record)) {
    json["regions"].push_back(region_explanation(inspector.model(), record, record.regions[index]));
  }
  return json;
}

}  // namespace kilnsight
