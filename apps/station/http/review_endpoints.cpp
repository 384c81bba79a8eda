#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "io/images/encoders.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "report/pictures/pictures.hpp"
#include "station/http/arguments.hpp"
#include "station/http/endpoints.hpp"
#include "station/journal/export.hpp"
#include "station/journal/history.hpp"

namespace kilnsight::station {
namespace {

using nlohmann::ordered_json;

/// Browsers draw nothing much larger.
constexpr int kLongestPictureSide = 16'384;

}  // namespace

void get_dossier(const Call& call) {
  ordered_json dossier = call.service.journal().read([&](Database& db) {
    ordered_json found = dossier_json(db, call.numbers.at(0));
    found["labels"] = defect_labels(db, found.at("result").at("product"));
    return found;
  });
  dossier["grades"] = call.service.changeover().recipe(dossier.at("result").at("product")).grading.grades;
  call.exchange.respond(200, kJsonType, json_text(dossier));
}

void get_picture(const Call& call) {
  const auto find = [&](Database& db) { return kept_shot(db, call.numbers.at(0), small_number(call.numbers.at(1))); };
  const KeptShot shot = call.service.journal().read(find);
  // As the inspector saw it, and without loss: browsers show no TIFF, and a JPEG's artefacts look like pinholes.
  const std::vector<cv::Mat> frames =
      decode_frames(shot.file_bytes, call.service.changeover().recipe(shot.product).capture);
  call.exchange.respond(200, "image/png", encode_png(viewable(frames.at(shot.page), kLongestPictureSide)));
}

void get_heat(const Call& call) {
  const auto find = [&](Database& db) { return kept_heat(db, call.numbers.at(0), small_number(call.numbers.at(1))); };
  call.exchange.respond(200, "image/png", call.service.journal().read(find));
}

void post_review(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"reviewer", "label", "boxes", "grade"});
  Review review{
      .reviewer = body.value("reviewer", ""), .label = body.value("label", ""), .grade = body.value("grade", "")};
  for (const ordered_json& box : body.value("boxes", ordered_json::array())) {
    const auto side = [&](const char* key) { return small_number(box.at(key)); };
    review.boxes.push_back({side("shot"), {side("x"), side("y"), side("width"), side("height")}});
  }
  call.exchange.respond(200, kJsonType, call.service.review(call.numbers.at(0), review));
}

void post_undo(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"reviewer"});
  call.exchange.respond(200, kJsonType, call.service.undo_review(call.numbers.at(0), body.value("reviewer", "")));
}

void post_export(const Call& call) {
  const ordered_json body = read_object(call.exchange, {"product"});
  const std::string name = body.value("product", call.service.changeover().current().product_name());
  const std::shared_ptr<const Product> product = call.service.changeover().find(name);
  if (!product) throw HttpError(404, "there is no product " + in_quotes(name));
  refuse_without_room(call);
  const Export written = call.service.journal().read(
      [&](Database& db) { return export_reviews(db, *product, call.service.settings().data / "exports"); });
  call.exchange.respond(200, kJsonType, json_text({{"folder", written.folder.string()}, {"images", written.images}}));
}

}  // namespace kilnsight::station
