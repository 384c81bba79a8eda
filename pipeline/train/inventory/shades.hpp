#pragma once

#include "train/inventory/face_groups.hpp"

namespace kilnsight {

/// Gives each good frame its shade, from its folder or, if the recipe asks, by fuzzy c-means; and its tint, which is
/// what its face adds to that shade. Throws InputError for a shade with too few parts.
void settle_shades(std::span<TrainingFrame> frames, const FaceGroups& faces, const Recipe& recipe);

}  // namespace kilnsight
