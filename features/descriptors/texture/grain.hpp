#pragma once

#include "descriptors/texture/pyramid.hpp"

namespace kilnsight::features {

/// Measures how grinding marks or printed grain run down (or, if not `vertical`, across) a part, and where they break.
/// A reground or unglazed area may be no darker or rougher than the rest, but its grain does not continue the rest's.
void measure_grain(const PyramidPlanes& planes, bool vertical, MeasuredCells& cells);

}  // namespace kilnsight::features
