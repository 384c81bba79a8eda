#include "io/datasets/labels/label_text.hpp"

#include <re2/re2.h>

#include "io/datasets/labels/json.hpp"
#include "io/datasets/labels/xml.hpp"

namespace kilnsight {

std::optional<Annotations> parse_json_labels(const std::string& text) {
  const nlohmann::json file = parse_label_json(text);
  if (file.contains("shapes")) return Annotations{{read_labelme(file)}, /*one_for_each_image=*/true};
  if (file.contains("images") && file.contains("annotations")) return Annotations{read_coco(file)};
  if (speaks_of_labels(text)) refuse_label_form();
  return std::nullopt;
}

std::optional<Annotations> parse_xml_labels(const std::string& text) {
  const pugi::xml_document file = parse_label_xml(text);
  if (file.child("annotation")) return Annotations{{read_voc(file.child("annotation"))}, /*one_for_each_image=*/true};
  if (file.child("annotations").child("version")) return Annotations{read_cvat(file.child("annotations"))};
  if (speaks_of_labels(text)) refuse_label_form();
  return std::nullopt;
}

bool speaks_of_labels(const std::string& text) {
  static const RE2 words(
      R"((?i)["<]annotations?[">]|"shapes"|"category_id"|bndbox|shape_attributes|classTitle|EncodedPixels|)"
      R"((rectangle|polygon|brush|ellipse|keypoint)labels|(class|label)\w*[,;\t] *x_?min)");
  return RE2::PartialMatch(text, words);
}

}  // namespace kilnsight
