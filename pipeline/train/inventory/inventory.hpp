#pragma once

#include <vector>

#include "checks/capture_limits.hpp"
#include "kilnsight/pipeline/dataset.hpp"
#include "train/inventory/frames.hpp"

namespace kilnsight {

/// A first look at every image of a data set.
struct Inventory {
  std::vector<Shot> shots;
  CaptureLimits limits;
};

/// Warns of each image that cannot be read, and leaves it out. Throws InputError for a bad mask.
Inventory take_inventory(const Dataset& dataset, const Recipe& recipe, const Notify& warn);

}  // namespace kilnsight
