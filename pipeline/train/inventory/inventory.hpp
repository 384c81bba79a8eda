#pragma once

#include <vector>

#include "train/inventory/frames.hpp"

namespace kilnsight {

/// A first look at every image of a data set.
struct Inventory {
  std::vector<TrainingFrame> frames;
  /// Whether the parts lie on a background, in a way that their outlines can be trusted.
  bool find_part = false;
};

/// Joins the frames that share a name's part or, if given fingerprints, look like shots of one. Numbers the parts
/// from 0.
void number_parts(std::span<TrainingFrame> frames, std::span<const features::Fingerprint> fingerprints);

/// Says if frames of different names were joined.
void warn_of_joined(std::span<const TrainingFrame> frames, const Notify& warn);

/// Warns of each image that cannot be read, and leaves it out. Throws InputError for a bad mask.
Inventory take_inventory(const Dataset& dataset, const Recipe& recipe, const Notify& warn, ProgressMeter& progress);

}  // namespace kilnsight
