#pragma once

#include <string_view>

#include "kilnsight/features/descriptor.hpp"

namespace kilnsight::features {

/// The side of a patch of DINOv2, in pixels.
inline constexpr int kPatchSide = 14;

/// Describes each patch of a frame as a pretrained DINOv2 network sees it. `weights` are the bytes of its safetensors
/// file. Throws std::invalid_argument for other weights, and std::runtime_error if oneDNN is missing or was not built
/// in.
std::shared_ptr<const Descriptor> backbone_descriptor(std::string_view weights, int reduction);

}  // namespace kilnsight::features
