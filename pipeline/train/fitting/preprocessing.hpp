#pragma once

#include <span>

#include "train/fitting/mining.hpp"

namespace kilnsight {

/// Normalisation statistics from the cells in these bags.
Preparation fit_preparation(const Course& course, std::span<const Bag> bags);
fuzzy::Normaliser describe_good_surface(std::span<const Bag> bags);

}  // namespace kilnsight
