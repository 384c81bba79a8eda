#pragma once

#include "train/held_out.hpp"

namespace kilnsight {

TrainingSummary summarise(const Model& model, const HeldOutRun& run, std::span<const TrainingFrame> frames);

}  // namespace kilnsight
