#include "model/model_file.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "config/camera_file.hpp"
#include "kilnsight/features/image_texture.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "model/message_pack.hpp"
#include "model/migration.hpp"
#include "model/model_json.hpp"

namespace kilnsight {
namespace {

static_assert(std::endian::native == std::endian::little, "model files hold little-endian numbers");

constexpr std::string_view kModelMagic = "KILNSIGHT MODEL\n";
constexpr std::uint32_t kModelFormat = 4;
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

std::map<std::string, int> stage_versions(const ModelData& model) {
  std::map<std::string, int> versions;
  for (const Detector& detector : model.detectors)
    versions.insert(detector.descriptor->versions.begin(), detector.descriptor->versions.end());
  return versions;
}

// The faces' pictures follow the map.
Prints read_prints(const nlohmann::json& listed, std::string_view bytes) {
  std::vector<StoredFace> faces = listed;
  for (auto k = std::ssize(faces) - 1; k >= 0; --k) {
    const std::size_t size = listed[k].at("bytes");
    if (size > bytes.size() || faces[k].number != k + 1) throw std::invalid_argument("its faces do not fit the rest");
    faces[k].jpeg = bytes.substr(bytes.size() - size);
    bytes.remove_suffix(size);
  }
  return Prints(std::move(faces));
}

ModelData read_model_body(std::string_view bytes, std::uint32_t format, const std::string& source) {
  // Most of a model's values are in this list. Unless it must be migrated, it need never be a whole tree.
  std::vector<HeldOut> held_out;
  const LongList list{"held_out", [&](const nlohmann::json& image) { held_out.push_back(image); }};
  nlohmann::json body = read_message_pack(bytes, format == kModelFormat ? std::optional(list) : std::nullopt);
  migrate_model(body, format);
  ModelData model = body.get<ModelData>();
  if (format == kModelFormat) model.held_out = std::move(held_out);
  model.recipe = parse_recipe(body.at("recipe"), source);
  if (const nlohmann::json& camera = body.at("camera"); !camera.is_null())
    model.recipe.capture.camera = std::make_shared<const features::Camera>(parse_camera(camera, source));
  model.prints = read_prints(body.at("faces"), bytes);

  constexpr std::size_t kMostLevels = 8;
  constexpr int kMostReduction = 256;
  const std::size_t levels = model.detectors.size() - (model.backbone ? 1 : 0);
  auto descriptors = make_descriptors(model.recipe, model.checks.references.colour, std::min(levels, kMostLevels));
  if (model.backbone) {
    if (model.backbone->reduction < 1 || model.backbone->reduction > kMostReduction || model.backbone->sha256.empty())
      throw std::invalid_argument("its backbone does not fit the rest");
    descriptors.push_back(load_backbone(model.recipe.stages.backbone, *model.backbone));
  }
  if (model.detectors.size() != descriptors.size()) throw std::invalid_argument("its detectors do not fit its recipe");
  for (std::size_t k = 0; k < model.detectors.size(); ++k) model.detectors[k].descriptor = descriptors[k];
  if (body.at("stage_versions") != nlohmann::json(stage_versions(model))) {
    throw InputError(source, "its texture stages are from a newer release; upgrade Kilnsight");
  }
  check_model(model);
  return model;
}

}  // namespace

std::string encode_model(const ModelData& model) {
  nlohmann::json json = model;
  json["recipe"] = to_yaml(model.recipe);
  json["stage_versions"] = stage_versions(model);
  const auto& camera = model.recipe.capture.camera;
  json["camera"] = camera ? nlohmann::json(camera_yaml(*camera)) : nlohmann::json();
  json["faces"] = nlohmann::json::array();
  for (const StoredFace& face : model.prints.faces()) json["faces"].emplace_back(face)["bytes"] = face.jpeg.size();
  std::string body;
  nlohmann::json::to_msgpack(json, body);
  for (const StoredFace& face : model.prints.faces()) body += face.jpeg;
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
