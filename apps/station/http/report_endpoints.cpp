#include <nlohmann/json.hpp>

#include "base/statistics.hpp"
#include "io/images/encoders.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "model/model_data.hpp"
#include "report/pictures/pictures.hpp"
#include "station/http/arguments.hpp"
#include "station/http/endpoints.hpp"
#include "station/journal/history.hpp"
#include "station/journal/production.hpp"
#include "station/journal/reviews.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

/// Each of an audit's two bounds, so that 95% lies between them.
constexpr double kOneSidedConfidence = 0.975;
constexpr int kLiveParts = 7;
constexpr int kLivePictureSide = 720;
constexpr Timestamp kYieldSpan = 60 * kMinute;

ordered_json routes_json(const FinalRoutes& routes) {
  return {{"accept", routes.accept}, {"review", routes.review}, {"reject", routes.reject}};
}

ordered_json spread_json(const Spread& spread) {
  if (spread.count == 0) return {};
  return {{"mean", spread.sum / static_cast<double>(spread.count)}, {"least", spread.least}, {"most", spread.most}};
}

ordered_json counts_json(const auto& counts) {
  ordered_json json = ordered_json::array();
  for (const auto& [name, parts] : counts) json.push_back({{"name", name}, {"parts", parts}});
  return json;
}

ordered_json audit_json(const Production& all) {
  return {{"parts", all.audited},
          {"escapes", all.escapes},
          {"at_least", 1 - binomial_upper_bound(all.audited - all.escapes, all.audited, kOneSidedConfidence)},
          {"at_most", binomial_upper_bound(all.escapes, all.audited, kOneSidedConfidence)}};
}

ordered_json limits_json(const Inspector& inspector) {
  const Recipe& recipe = inspector.recipe();
  const CheckSet& checks = inspector.model().content().checks;
  ordered_json limits = {{"unit", recipe.capture.pixel_size_mm ? "mm" : "px"}};
  if (const auto most = checks.tolerance("shade", recipe.checks).most) limits["delta_e"] = {0, *most};
  const cv::Size2d size = recipe.size.nominal.value_or(checks.references.part_size * gauging_scale(recipe.capture));
  const auto [least, most] = checks.tolerance(recipe.size.nominal ? "size/nominal" : "size", recipe.checks);
  const double side = (size.width + size.height) / 2;
  const std::vector<Calibre>& calibres = recipe.size.calibres;
  if (!calibres.empty() && !size.empty() && !recipe.size.nominal) {
    // Calibres are ranges of the length.
    limits["side"] = {std::ranges::min(calibres, {}, &Calibre::least).least * side / size.width,
                      std::ranges::max(calibres, {}, &Calibre::most).most * side / size.width};
  } else if (least && most && !size.empty()) {
    limits["side"] = {side * (1 + *least), side * (1 + *most)};
  }
  return limits;
}

ordered_json production_json(const Production& all, const Changeover& changeover) {
  // Limits and the order of grades belong to one product.
  const auto product = all.products.size() == 1 ? changeover.find(*all.products.begin()) : nullptr;
  const Names order = product ? product->inspector.recipe().grading.grades : Names();
  std::vector<std::pair<std::string, std::int64_t>> grades(all.grades.begin(), all.grades.end());
  std::ranges::stable_sort(grades, {}, [&](const auto& grade) { return std::ranges::find(order, grade.first); });

  const bool any = all.routes.total() > 0;
  ordered_json json = {{"first", any ? ordered_json(iso_time(all.first)) : ordered_json()},
                       {"last", any ? ordered_json(iso_time(all.last)) : ordered_json()},
                       {"products", all.products},
                       {"lots", all.lots},
                       {"parts", all.routes.total()},
                       {"routes", routes_json(all.routes)},
                       {"grades", counts_json(grades)},
                       {"defects", counts_json(all.defects.pareto())},
                       {"map", all.defects.map()},
                       {"audit", audit_json(all)},
                       {"limits", product ? limits_json(product->inspector) : ordered_json::object()},
                       {"step_minutes", all.step / kMinute},
                       {"steps", ordered_json::array()}};
  for (Timestamp time = all.start; const ProductionStep& step : all.steps) {
    json["steps"].push_back({{"time", iso_time(std::exchange(time, time + all.step))},
                             {"routes", routes_json(step.routes)},
                             {"delta_e", spread_json(step.delta_e)},
                             {"side", spread_json(step.side)}});
  }
  return json;
}

}  // namespace

void get_report(const Call& call) {
  Parameters parameters = call.exchange.parameters();
  const Production all = call.service.journal().read([&](Database& db) {
    ProductionFilter filter;
    if (parameters.contains("product")) filter.product = take_text(parameters, "product");
    if (parameters.contains("lot")) filter.lot = take_text(parameters, "lot");
    if (parameters.contains("since")) filter.since = parse_time(db, "since", take_text(parameters, "since"));
    if (parameters.contains("until")) filter.until = parse_time(db, "until", take_text(parameters, "until"));
    refuse_others(parameters);
    return sum_up_production(db, filter);
  });
  call.exchange.respond(200, kJsonType, json_text(production_json(all, call.service.changeover())));
}

void get_live(const Call& call) {
  const Setup setup = call.service.changeover().current();
  const Timestamp now = timestamp_now();
  ordered_json json = {{"parts", ordered_json::array()}};
  call.service.journal().read([&](Database& db) {
    const HistoryQuery newest{.filters = {{"kind", "inspection"}}, .limit = kLiveParts};
    for (const StoredResult& stored : find_results(db, newest)) {
      ordered_json& part = json["parts"].emplace_back(ordered_json::parse(stored.json));
      part["frame"] = nullptr;
      if (const auto frame = call.service.recent_frames().of_result(stored.id); frame && !frame->size.empty())
        part["frame"] = {
            {"file", frame->file}, {"page", frame->page}, {"width", frame->size.width}, {"height", frame->size.height}};
    }
    json["parts_a_minute"] = sum_up_production(db, {.since = now - kMinute}).routes.total();
    json["last_hour"] =
        routes_json(sum_up_production(db, {.product = setup.product_name(), .since = now - kYieldSpan}).routes);
  });
  call.exchange.respond(200, kJsonType, json_text(json));
}

void get_live_picture(const Call& call) {
  const RowId result = call.numbers.at(0);
  const std::optional<RecentFrame> frame = call.service.recent_frames().of_result(result);
  if (!frame) throw HttpError(404, "only the last few parts have a live picture");
  const std::string product = call.service.journal().read([&](Database& db) { return product_of(db, result); });
  const cv::Mat pixels = frame->decode(call.service.changeover().recipe(product).capture);
  call.exchange.respond(200, "image/jpeg", encode_jpeg(viewable(pixels, kLivePictureSide)));
}

}  // namespace kilnsight::station
