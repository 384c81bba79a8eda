#pragma once

#include "train/held_out.hpp"

namespace kilnsight {

TrainingSummary summarise(const Model& model, const HeldOutRun& run);

}  // namespace kilnsight
