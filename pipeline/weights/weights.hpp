#pragma once

#include <functional>

#include "kilnsight/features/descriptor.hpp"

// In each of these, `source` is the recipe's `stages.backbone`: a folder, or a model's name at the hub.
namespace kilnsight {

/// What a model records of its backbone.
struct BackboneUse {
  /// Of the weights' file.
  std::string sha256;
  /// The level of the pyramid that it sees.
  int reduction = 1;
};

/// Downloads the weights unless they are here. Gives the source as a model keeps it: a folder's absolute path, or the
/// name. Throws InputError.
std::string provide_weights(const std::string& source, const std::function<void(double share)>& progress);

/// Never downloads. It fills an empty hash in, and throws InputError if the weights are missing or have another.
std::shared_ptr<const features::Descriptor> load_backbone(const std::string& source, BackboneUse& use);

}  // namespace kilnsight
