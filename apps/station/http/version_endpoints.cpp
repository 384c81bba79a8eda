#include <nlohmann/json.hpp>
#include <set>

#include "kilnsight/pipeline/formats.hpp"
#include "station/http/arguments.hpp"
#include "station/http/endpoints.hpp"
#include "train/expectation.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

constexpr std::array kOfferedRates{0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1};

ordered_json rate_json(const Rate& rate) {
  return {{"events", rate.events}, {"images", rate.records}, {"parts", rate.parts}, {"at_most", rate.upper_bound()}};
}

ordered_json threshold_json(const Model& model, RecipeChanges changes) {
  changes.assignments.emplace_back("parts.views=1");
  const Inspector inspector(model, changes);
  const Expectation expected = expectation_of(inspector);
  return {{"max_escape_rate", inspector.recipe().routing.max_escape_rate},
          {"recommendation", expected.real.recommendation},
          {"provisional", expected.real.provisional},
          {"good_accepted", rate_json(expected.real.good_accepted)},
          {"escapes", rate_json(expected.real.escapes)},
          {"synthetic_escapes", rate_json(expected.synthetic_escapes)}};
}

}  // namespace

ordered_json history_json(Database& db, const CatalogueEntry& product) {
  ordered_json json = {{"versions", ordered_json::array()}, {"switches", ordered_json::array()}};
  for (const Version& version : versions_of(db, product.id)) {
    json["versions"].push_back({{"version", version.number},
                                {"time", iso_time(version.time)},
                                {"model", version.model},
                                {"by", version.trained_by}});
  }
  for (const Switch& change : switches_of(db, product.id)) {
    json["switches"].push_back(
        {{"version", change.version},
         {"time", iso_time(change.time)},
         {"max_escape_rate", change.max_escape_rate ? ordered_json(*change.max_escape_rate) : ordered_json()},
         {"by", change.switched_by}});
  }
  return json;
}

void get_version(const Call& call) {
  const CatalogueEntry product = product_in_path(call);
  const Version version =
      call.service.journal().read([&](Database& db) { return find_version(db, product.id, call.numbers.at(1)); });
  const Model model = Model::load(product.model_file(call.service.settings().data, version.model));
  const Changeover& changeover = call.service.changeover();
  const auto present = changeover.find(product.name);
  const double usual = (present ? present->inspector : Inspector(model, changeover.recipe_changes(product.name)))
                           .recipe()
                           .routing.max_escape_rate;

  ordered_json json = {{"version", version.number}, {"model", version.model}, {"max_escape_rate", usual}};
  std::set<double> rates(kOfferedRates.begin(), kOfferedRates.end());
  rates.insert(usual);
  for (const double rate : rates)
    json["thresholds"].push_back(threshold_json(model, changeover.recipe_changes(product.name, rate)));
  json.update(ordered_json::parse(version.summary));
  call.exchange.respond(200, kJsonType, json_text(json));
}

void post_switch(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"version", "max_escape_rate", "shadow", "by"});
  Switch change{.version = small_number(body.at("version")), .switched_by = body.value("by", "")};
  check_name("by", change.switched_by);
  if (!body.value("max_escape_rate", ordered_json()).is_null())
    change.max_escape_rate = body.at("max_escape_rate").get<double>();
  SetupChange setup{.product = product_in_path(call).name, .version = change};
  if (body.contains("shadow")) setup.shadow = body.at("shadow").get<bool>();
  call.service.changeover().apply(setup);
  get_taught_product(call);
}

}  // namespace kilnsight::station
