#pragma once

#include <span>

#include "kilnsight/pipeline/inspector.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "model/model_data.hpp"

namespace kilnsight {

/// The training images whose held-out verdict contradicts their label, or that are unlike the others.
std::vector<Suspect> find_suspects(std::span<const HeldOut> frames, const Inspector& inspector);

}  // namespace kilnsight
