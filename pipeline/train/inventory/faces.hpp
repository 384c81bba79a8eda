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

struct LearnedPrints {
  Prints whole;
  /// Each face again from two halves of its tiles. A training frame is compared with the half that lacks it, since its
  /// own grain would otherwise cancel, as no new tile's does.
  std::array<Prints, 2> halves;
};

/// Averages each group into a face. Every frame then gets its print, if it has one in its half, which must outlive it.
void learn_faces(std::span<TrainingFrame> frames, const FaceGroups& groups, const Recipe& recipe,
                 ProgressMeter& progress, LearnedPrints& prints);

}  // namespace kilnsight
