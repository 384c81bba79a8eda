#pragma once

#include <span>
#include <vector>

#include "train/inventory/frames.hpp"

namespace kilnsight {

/// For each face, the indices of the good frames that show it.
using FaceGroups = std::vector<std::vector<int>>;

/// Empty unless most good parts share their print with another: a plain glaze, natural stone and a print that is cut at
/// random from a larger design have no faces.
FaceGroups group_by_face(std::span<const TrainingFrame> frames, const Recipe& recipe, const Notify& warn);

}  // namespace kilnsight
