#pragma once

#include "detect/findings.hpp"
#include "train/probes.hpp"

// How the detectors' scores meet on one scale.
namespace kilnsight {

/// One for each detector.
using Detections = std::vector<Detection>;

/// What the detectors that never saw a frame made of it.
struct Sighting {
  Detections whole;
  /// The same without its labelled defects, if the frame stands for a good one; and the scores of those defects.
  Detections good;
  std::vector<double> marked_scores;
  std::vector<std::pair<Probe, Detections>> probes;
  std::vector<float> closer_signature;
};

/// Whether there are enough real defects to choose settings by.
bool has_enough_defects(std::span<const TrainingFrame> frames);

/// Sets each detector's gain, offset, blend and prior, and brings the sightings into line with them.
void fit_fusion(std::span<const TrainingFrame> frames, std::span<Sighting> sightings, std::span<Detector> detectors);

}  // namespace kilnsight
