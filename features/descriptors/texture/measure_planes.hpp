#pragma once

#include <array>

#include "descriptors/texture/measures.hpp"
#include "descriptors/texture/plane_filters.hpp"

namespace kilnsight::features {

using MeasurePlanes = std::array<Plane, kMeasureCount>;

/// Defines every measure, as a plane of cells in `graph`.
MeasurePlanes define_measures(FilterGraph& graph);

}  // namespace kilnsight::features
