#include "weights/weights.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "kilnsight/features/backbone.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/recipe.hpp"
#include "weights/hub.hpp"

namespace kilnsight {

std::string provide_weights(const std::string& source, const std::function<void(double)>& progress) {
  std::error_code missing;
  if (std::filesystem::is_directory(source, missing)) return std::filesystem::canonical(source);
  if (!is_hub_name(source)) {
    throw InputError(fmt::format("stages.backbone: {} is neither a folder nor a name such as {}", in_quotes(source),
                                 kUsualBackbone));
  }
  if (!std::filesystem::exists(cached_weights(source, ""), missing)) fetch_weights(source, progress);
  return source;
}

std::shared_ptr<const features::Descriptor> load_backbone(const std::string& source, BackboneUse& use) {
  const std::filesystem::path file =
      is_hub_name(source) ? cached_weights(source, use.sha256) : std::filesystem::path(source) / kWeightsFile;
  if (std::error_code missing; !std::filesystem::is_regular_file(file, missing)) {
    throw InputError(
        file, fmt::format("the weights of the backbone {} are missing; only training downloads them, so copy them here",
                          in_quotes(source)));
  }
  const std::string bytes = read_file(file, kLargestWeights);
  const std::string sha256 = sha256_of(bytes);
  if (!use.sha256.empty() && use.sha256 != sha256)
    throw InputError(
        file, "these are not the weights that the model was trained with, whose SHA-256 is " + printable(use.sha256));
  use.sha256 = sha256;
  try {
    return features::backbone_descriptor(bytes, use.reduction);
  } catch (const std::exception& error) {
    throw InputError(file, error.what());
  }
}

}  // namespace kilnsight
