#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "model/model_data.hpp"
#include "station/http/arguments.hpp"
#include "station/http/endpoints.hpp"
#include "station/journal/history.hpp"
#include "station/journal/tallies.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

constexpr int kLongestTrend = 31 * 24 * 60;

/// The model's defect classes, then the names that reviewers have added.
Names defect_labels(Database& db, const Model& model) {
  Names labels(model.classes().begin() + 1, model.classes().end() - 1);
  for (std::string& label : used_labels(db)) {
    if (std::ranges::count(labels, label) == 0) labels.push_back(std::move(label));
  }
  return labels;
}

}  // namespace

void get_health(const Call& call) {
  const Status status = call.service.status();
  const ordered_json health = {{"state", status_json("", status).at("state")}};
  call.exchange.respond(status.working() ? 200 : 503, kJsonType, json_text(health));
}

void get_status(const Call& call) {
  const Status status = call.service.status();
  const Model& model = status.setup.product->inspector.model();
  ordered_json body = status_json(call.service.settings().name, status);
  body["classes"] = model.classes();
  const Recipe& recipe = status.setup.product->inspector.recipe();
  body["grades"] = recipe.grading.grades;
  body["shades"] = model.shades();
  body["calibres"] = recipe.size.calibre_names();
  for (const ProductSettings& product : call.service.settings().products) {
    body["products"].push_back({{"name", product.name},
                                {"number", product.number},
                                {"file", std::filesystem::absolute(product.model).lexically_normal().string()},
                                {"model", call.service.changeover().product(product.name)->inspector.model().id()}});
  }
  body["queued"] = status.queued;
  body["last_result"] = status.last_result;
  body["open_reviews"] = call.service.journal().read(open_reviews);
  call.exchange.respond(200, kJsonType, json_text(body));
}

void post_acknowledgement(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"name"});
  std::optional<Alarm> alarm;
  if (body.contains("name")) {
    const std::string name = body.at("name");
    alarm = from_name<Alarm>(name);
    if (!alarm) throw HttpError(404, "there is no alarm " + in_quotes(name));
  }
  call.service.incidents().acknowledge(alarm);
  get_status(call);
}

void get_labels(const Call& call) {
  const Setup setup = call.service.changeover().current();
  const auto find = [&](Database& db) { return defect_labels(db, setup.product->inspector.model()); };
  call.exchange.respond(200, kJsonType, json_text({{"labels", call.service.journal().read(find)}}));
}

void put_setup(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"product", "lot", "shadow"});
  SetupChange change;
  if (body.contains("product")) change.product = body.at("product").get<std::string>();
  if (body.contains("lot")) change.lot = body.at("lot").get<std::string>();
  if (body.contains("shadow")) change.shadow = body.at("shadow").get<bool>();
  call.service.changeover().apply(change);
  get_status(call);
}

void get_trends(const Call& call) {
  Parameters parameters = call.exchange.parameters();
  const int minutes = static_cast<int>(take_integer(parameters, "minutes", 1, kLongestTrend).value_or(60));
  refuse_others(parameters);
  const Setup setup = call.service.changeover().current();
  ordered_json trends = call.service.journal().read(
      [&](Database& db) { return trends_json(db, setup.product->name, minutes, timestamp_now()); });
  const CheckSet& checks = setup.product->inspector.model().content().checks;
  const auto [darkest, brightest] = unchanged_range(checks.baseline, "brightness");
  const double least_typical =
      typicality_at(unchanged_range(checks.baseline, "novelty").second, checks.novelty_limit());
  trends["limits"] = {{"brightness", {std::max(darkest, 0.0), std::min(brightest, 1.0)}},
                      {"typicality", {least_typical, 1}}};
  call.exchange.respond(200, kJsonType, json_text(trends));
}

}  // namespace kilnsight::station
