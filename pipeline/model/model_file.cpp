#include "model/model_file.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

#include "kilnsight/features/image_texture.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "model/model_json.hpp"

namespace kilnsight {
namespace {

static_assert(std::endian::native == std::endian::little, "model files hold little-endian numbers");

constexpr std::string_view kModelMagic = "KILNSIGHT MODEL\n";
constexpr std::uint32_t kModelFormat = 3;
constexpr std::size_t kChecksumOffset = kModelMagic.size() + sizeof(kModelFormat);
constexpr std::size_t kBodyOffset = kChecksumOffset + sizeof(std::uint64_t);

template <class Number>
Number number_at(std::string_view bytes, std::size_t offset) {
  Number number;
  std::memcpy(&number, bytes.data() + offset, sizeof(number));
  return number;
}

template <class Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof(number)};
}

std::map<std::string, int> stage_versions(const Recipe& recipe) {
  std::map<std::string, int> versions;
  for (const std::string& stage : recipe.stages.cell) versions[stage] = features::cell_stage_version(stage);
  if (recipe.classifier.level == Level::cell) return versions;
  for (const std::string& stage : recipe.stages.image) versions[stage] = features::image_stage_version(stage);
  return versions;
}

// The library's reader recurses, so nesting is bounded as it reads.
class ShallowReader : public nlohmann::detail::json_sax_dom_parser<nlohmann::json> {
 public:
  using json_sax_dom_parser::json_sax_dom_parser;

  bool start_object(std::size_t size) { return enter() && json_sax_dom_parser::start_object(size); }
  bool start_array(std::size_t size) { return enter() && json_sax_dom_parser::start_array(size); }
  bool end_object() { return leave() && json_sax_dom_parser::end_object(); }
  bool end_array() { return leave() && json_sax_dom_parser::end_array(); }

  bool key(std::string& name) {
    key_ = name;
    return json_sax_dom_parser::key(name);
  }

  // The library would cast any float to an integer, which is undefined for one out of range.
  bool number_float(double value, const std::string& text) {
    static const std::set<std::string> whole = {"rows",       "columns", "type",   "x",       "y", "width",
                                                "height",     "label",   "labels", "classes", "k", "verdicts",
                                                "prototypes", "page",    "part",   "digests"};
    if (whole.contains(key_)) throw std::invalid_argument(key_ + " is not a whole number");
    return json_sax_dom_parser::number_float(value, text);
  }

 private:
  bool enter() { return ++depth_ <= 16; }
  bool leave() { return --depth_ >= 0; }

  int depth_ = 0;
  std::string key_;
};

void migrate_model(nlohmann::json& body, std::uint32_t format) {
  // Format 1 kept nothing of the parts' shape or make-up, so these go unchecked.
  if (format == 1) {
    body.at("limits").update({{"shape", nullptr}, {"makeup", nullptr}});
    for (nlohmann::json& image : body.at("held_out")) image.at("evidence")["mismatch"] = nullptr;
  }
  if (format <= 2) body.at("limits").update({{"saw_blank_lines", false}, {"saw_repeated_lines", false}});
}

ModelData read_model_body(std::string_view bytes, std::uint32_t format, const std::string& source) {
  nlohmann::json body;
  ShallowReader reader(body);
  if (!nlohmann::json::sax_parse(bytes, &reader, nlohmann::json::input_format_t::msgpack)) {
    throw std::invalid_argument("it is nested too deeply");
  }
  migrate_model(body, format);
  ModelData model = body.get<ModelData>();
  model.recipe = parse_recipe(body.at("recipe"), source);
  if (body.at("stage_versions") != nlohmann::json(stage_versions(model.recipe))) {
    throw InputError(source, "its texture stages are from a newer release; upgrade Kilnsight");
  }
  check_model(model);
  return model;
}

}  // namespace

std::string encode_model(const ModelData& model) {
  nlohmann::json json = model;
  json["recipe"] = to_yaml(model.recipe);
  json["stage_versions"] = stage_versions(model.recipe);
  std::string body;
  nlohmann::json::to_msgpack(json, body);
  return std::string(kModelMagic) + bytes_of(kModelFormat) + bytes_of(XXH3_64bits(body.data(), body.size())) + body;
}

ModelData decode_model(std::string_view bytes, const std::string& source) {
  if (!bytes.starts_with(kModelMagic)) throw InputError(source, "not a Kilnsight model");
  if (bytes.size() < kBodyOffset) throw InputError(source, "the model is damaged: it is cut short");
  const auto format = number_at<std::uint32_t>(bytes, kModelMagic.size());
  if (format == 0) throw InputError(source, "the model is damaged: it has no format");
  if (format > kModelFormat) {
    throw InputError(source, fmt::format("the model has format {}, from a newer release; this one reads up to {}",
                                         format, kModelFormat));
  }
  const std::string_view body = bytes.substr(kBodyOffset);
  if (XXH3_64bits(body.data(), body.size()) != number_at<std::uint64_t>(bytes, kChecksumOffset)) {
    throw InputError(source, "the model is damaged or cut short: its checksum is wrong");
  }
  try {
    ModelData model = read_model_body(body, format, source);
    model.id = model_id(bytes);
    return model;
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(source, fmt::format("the model is damaged: {}", error.what()));
  }
}

std::string model_id(std::string_view bytes) {
  return fmt::format("{:08x}", number_at<std::uint32_t>(bytes, kChecksumOffset));
}

}  // namespace kilnsight
