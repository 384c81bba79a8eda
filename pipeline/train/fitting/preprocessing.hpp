#pragma once

#include <span>

#include "train/fitting/mining.hpp"

namespace kilnsight {

/// Normalisation statistics from the cells in these bags.
Preprocessing fit_preprocessing(const TrainingContext& context, std::span<const Bag> bags);
fuzzy::Normaliser describe_good_surface(std::span<const Bag> bags);

}  // namespace kilnsight
