#pragma once

#include "train/fitting/mining.hpp"
#include "train/probes.hpp"

namespace kilnsight {

struct HeldOutRun {
  /// One for each training frame.
  std::vector<HeldOut> frames;
  /// Where good images are too few to calibrate on: the unmarked surface of each marked one.
  std::vector<HeldOut> unmarked;
  std::vector<Probe> probes;
  CheckSet checks;
};

/// Judges every frame, and synthetic defects on it, with the model's members that were trained without its fold, and
/// fits the checks to what it sees.
HeldOutRun judge_held_out(const TrainingContext& context, const ModelData& model);

}  // namespace kilnsight
