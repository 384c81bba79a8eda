#pragma once

#include "train/fitting/mining.hpp"
#include "train/probes.hpp"

namespace kilnsight {

struct HeldOutRun {
  /// One for each training frame.
  std::vector<HeldOut> frames;
  /// Where good images are too few to calibrate on: the unmarked surface of each marked one.
  std::vector<HeldOut> unmarked;
  /// For each probe that calibrates, a good part with that defect.
  std::vector<HeldOut> synthetic;
  std::vector<Probe> probes;
};

/// Judges every frame, and probes on it, with the model's members that were trained without its fold. Fits the model's
/// checks, and its detectors' offsets, to what they see.
HeldOutRun judge_held_out(const TrainingContext& context, ModelData& model);

}  // namespace kilnsight
