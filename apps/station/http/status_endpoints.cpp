#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "model/model_data.hpp"
#include "station/http/arguments.hpp"
#include "station/http/endpoints.hpp"
#include "station/http/guard.hpp"
#include "station/journal/history.hpp"
#include "station/journal/tallies.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

constexpr int kLongestTrend = 31 * 24 * 60;

/// The running one, unless the parameter `product` names another.
std::string named_product(const Call& call, Parameters& parameters) {
  const std::string name = take_text(parameters, "product");
  return name.empty() ? call.service.changeover().current().product_name() : name;
}

}  // namespace

void get_health(const Call& call) {
  const Status status = call.service.status();
  const ordered_json health = {{"state", status_json("", status).at("state")}};
  call.exchange.respond(status.working() && status.setup.product ? 200 : 503, kJsonType, json_text(health));
}

void get_status(const Call& call) {
  const Status status = call.service.status();
  const StationSettings& settings = call.service.settings();
  const Model* model = status.setup.product ? &status.setup.product->inspector.model() : nullptr;
  ordered_json body = status_json(settings.name, status);
  body["classes"] = model ? model->classes() : Names();
  const Recipe recipe = model ? status.setup.product->inspector.recipe() : Recipe();
  body["grades"] = recipe.grading.grades;
  body["shades"] = model ? model->shades() : Names();
  body["calibres"] = recipe.size.calibre_names();
  body["products"] = ordered_json::array();
  for (const auto& product : call.service.changeover().products()) {
    body["products"].push_back({{"name", product->name},
                                {"number", product->number},
                                {"file", std::filesystem::absolute(product->file).lexically_normal().string()},
                                {"model", product->inspector.model().id()}});
  }
  body["cameras"] = ordered_json::array();
  for (const CameraSettings& camera : settings.cameras) body["cameras"].push_back(camera.name);
  body["shifts"] = settings.shifts;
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
  Parameters parameters = call.exchange.parameters();
  const std::string product = named_product(call, parameters);
  const auto find = [&](Database& db) { return defect_labels(db, product); };
  call.exchange.respond(200, kJsonType, json_text({{"labels", call.service.journal().read(find)}}));
}

void put_setup(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"product", "lot", "shadow"});
  SetupChange change;
  if (body.contains("product")) change.product = body.at("product").get<std::string>();
  if (body.contains("lot")) change.lot = body.at("lot").get<std::string>();
  if (body.contains("shadow")) change.shadow = body.at("shadow").get<bool>();
  // Ending shadow mode puts a model in charge of the line.
  if (change.shadow && change.shadow != call.service.changeover().current().shadow)
    check_engineer(call.exchange, call.service.settings().http);
  call.service.changeover().apply(change);
  get_status(call);
}

void get_trends(const Call& call) {
  Parameters parameters = call.exchange.parameters();
  const int minutes = static_cast<int>(take_integer(parameters, "minutes", 1, kLongestTrend).value_or(60));
  const std::string name = named_product(call, parameters);
  const std::string until = take_text(parameters, "until");
  refuse_others(parameters);
  const auto product = call.service.changeover().find(name);
  if (!product) throw HttpError(404, "there is no product " + in_quotes(name));
  ordered_json trends = call.service.journal().read([&](Database& db) {
    return trends_json(db, name, minutes, until.empty() ? timestamp_now() : parse_time(db, "until", until));
  });
  const CheckSet& checks = product->inspector.model().content().checks;
  const auto [darkest, brightest] = unchanged_range(checks.baseline, "brightness");
  const double least_typical =
      typicality_at(unchanged_range(checks.baseline, "novelty").second, checks.novelty_limit());
  trends["limits"] = {{"brightness", {std::max(darkest, 0.0), std::min(brightest, 1.0)}},
                      {"typicality", {least_typical, 1}}};
  call.exchange.respond(200, kJsonType, json_text(trends));
}

}  // namespace kilnsight::station
