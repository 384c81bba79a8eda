#pragma once

#include <array>

#include "train/inventory/face_groups.hpp"

namespace kilnsight {

/// One tile as a face, times `scale`, with which others can be aligned.
Prints first_tile_as_face(const TrainingFrame& tile, const CaptureOptions& options, double scale);

struct LearnedPrints {
  Prints whole;
  /// Each face again from two halves of its tiles. A training frame is compared with the half that lacks it, since its
  /// own grain would otherwise cancel, as no new tile's does.
  std::array<Prints, 2> halves;
};

/// Averages each group into a face, and drops any that is too plain to be recognised. Every frame then gets its print,
/// if the other half has it. `prints` must outlive the frames.
void learn_faces(std::span<TrainingFrame> frames, FaceGroups& groups, const Recipe& recipe, ProgressMeter& progress,
                 LearnedPrints& prints);

}  // namespace kilnsight
