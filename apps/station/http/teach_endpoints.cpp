#include <nlohmann/json.hpp>

#include "diagnostics/photograph.hpp"
#include "io/images/encoders.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "report/pictures/pictures.hpp"
#include "station/http/arguments.hpp"
#include "station/http/endpoints.hpp"
#include "station/journal/reviews.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

constexpr int kFrameSide = 900;
constexpr int kTrainingImageSide = 240;
constexpr int kMostListedImages = 200;
constexpr int kMostToCollect = 1000;

ordered_json rectangle_json(const std::optional<cv::Rect>& box) {
  return box ? ordered_json{box->x, box->y, box->width, box->height} : ordered_json();
}

ordered_json product_json(Service& service, const CatalogueEntry& product) {
  Teacher& teacher = service.teacher();
  const Recipe recipe = teacher.recipe(product);
  ordered_json json = {
      {"id", product.id},
      {"name", product.name},
      {"region", rectangle_json(recipe.capture.region)},
      {"pixel_size_mm", recipe.capture.pixel_size_mm ? ordered_json(*recipe.capture.pixel_size_mm) : ordered_json()},
      {"backbone", !recipe.stages.backbone.empty()},
      {"recipe", to_yaml(recipe)},
      {"to_collect", teacher.still_to_collect(product.id)},
      {"image_counts", ordered_json::object()},
      {"images", ordered_json::array()},
      {"training", nullptr}};
  for (const TrainingImage& image : teacher.images(product).list()) {
    json["image_counts"][image.label] = json["image_counts"].value(image.label, 0) + 1;
    if (json["images"].size() < kMostListedImages) json["images"].push_back({{"id", image.id}, {"label", image.label}});
  }
  // Before the versions, so that `done` never comes without the version that it made.
  if (const TrainingState state = teacher.training(); state.product == product.id)
    json["training"] = {
        {"running", state.running}, {"stage", state.stage}, {"share", state.share}, {"error", state.error}};
  json.update(service.journal().read([&](Database& db) { return history_json(db, product); }));
  return json;
}

}  // namespace

CatalogueEntry product_in_path(const Call& call) { return call.service.teacher().product(call.numbers.at(0)); }

void get_taught_product(const Call& call) {
  call.exchange.respond(200, kJsonType, json_text(product_json(call.service, product_in_path(call))));
}

void list_taught_products(const Call& call) {
  ordered_json products = ordered_json::array();
  for (const CatalogueEntry& product : call.service.teacher().products())
    products.push_back({{"id", product.id}, {"name", product.name}});
  call.exchange.respond(200, kJsonType, json_text({{"products", products}}));
}

void post_taught_product(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"name"});
  get_taught_product({call.service, call.exchange, {call.service.teacher().add_product(body.value("name", "")).id}});
}

void put_recipe(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"recipe", "region", "pixel_size_mm", "backbone"});
  const CatalogueEntry product = product_in_path(call);
  Recipe recipe =
      body.contains("recipe") ? parse_recipe(body.at("recipe"), "the recipe") : call.service.teacher().recipe(product);
  if (body.contains("region")) {
    const ordered_json& box = body.at("region");
    recipe.capture.region.reset();
    if (!box.is_null())
      recipe.capture.region = {small_number(box.at(0)), small_number(box.at(1)), small_number(box.at(2)),
                               small_number(box.at(3))};
  }
  if (body.contains("pixel_size_mm")) {
    const ordered_json& size = body.at("pixel_size_mm");
    recipe.capture.pixel_size_mm = size.is_null() ? std::nullopt : std::optional(size.get<double>());
  }
  if (body.contains("backbone")) recipe.stages.backbone = body.at("backbone").get<bool>() ? kUsualBackbone : "";
  call.service.teacher().set_recipe(product, recipe);
  get_taught_product(call);
}

void get_live_frame(const Call& call) {
  Parameters parameters = call.exchange.parameters();
  const std::optional<RecentFrame> latest = call.service.recent_frames().latest(take_text(parameters, "camera"));
  const auto seen = take_integer(parameters, "after", 0, std::numeric_limits<std::int64_t>::max());
  refuse_others(parameters);
  const CaptureOptions capture = call.service.teacher().recipe(product_in_path(call)).capture;
  ordered_json json = {
      {"number", latest ? latest->number : 0}, {"picture", nullptr}, {"advice", ordered_json::array()}};
  try {
    if (latest && latest->number != seen) {
      if (!latest->arrival->failure.empty()) throw InputError(latest->arrival->failure);
      const cv::Mat frame = latest->decode(capture);
      json.update({{"picture", data_uri(viewable(frame, kFrameSide))}, {"width", frame.cols}, {"height", frame.rows}});
      const cv::Rect area = inspected_area(frame.size(), capture);
      const Photograph photograph = measure_photograph("", frame(area), capture);
      json["advice"] = advice_on(photograph);
      json["brightness"] = photograph.capture.exposure.brightness;
      for (const cv::Point2f corner : photograph.capture.outline.corners)
        json["outline"].push_back({corner.x + area.x, corner.y + area.y});
    }
  } catch (const InputError& error) {
    json["advice"].push_back(error.what());
  }
  call.exchange.respond(200, kJsonType, json_text(json));
}

void put_collection(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"count", "label"});
  call.service.teacher().collect(product_in_path(call), body.value("label", std::string(kGoodLabel)),
                                 std::min(small_number(body.at("count")), kMostToCollect));
  get_taught_product(call);
}

void post_training_image(const Call& call) {
  Parameters parameters = call.exchange.parameters();
  const std::string label = take_text(parameters, "label");
  refuse_others(parameters);
  const CatalogueEntry product = product_in_path(call);
  refuse_without_room(call);
  const std::string bytes = call.exchange.read_body(call.service.settings().queue.max_image_bytes);
  const Teacher& teacher = call.service.teacher();
  const bool is_new = teacher.images(product).add(label.empty() ? std::string(kGoodLabel) : label, bytes,
                                                  teacher.recipe(product).capture);
  call.exchange.respond(200, kJsonType, json_text({{"new", is_new}}));
}

void get_training_image(const Call& call) {
  const CatalogueEntry product = product_in_path(call);
  const Teacher& teacher = call.service.teacher();
  const cv::Mat frame =
      read_frames(teacher.images(product).find(call.numbers.at(1)).file, teacher.recipe(product).capture).front();
  call.exchange.respond(200, "image/jpeg", encode_jpeg(viewable(frame, kTrainingImageSide)));
}

void delete_training_image(const Call& call) {
  call.service.teacher().images(product_in_path(call)).remove(call.numbers.at(1));
  get_taught_product(call);
}

void post_training(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"by"});
  refuse_without_room(call);
  call.service.teacher().train(product_in_path(call), body.value("by", ""));
  get_taught_product(call);
}

void delete_training(const Call& call) {
  Teacher& teacher = call.service.teacher();
  if (teacher.training().product == product_in_path(call).id) teacher.cancel_training();
  get_taught_product(call);
}

}  // namespace kilnsight::station
