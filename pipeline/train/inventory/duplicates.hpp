#pragma once

#include <span>
#include <vector>

#include "kilnsight/features/fingerprint.hpp"

namespace kilnsight {

using features::Fingerprint;

/// A number for each frame, from 0 in order of appearance, equal for shots of one physical part. They may differ in
/// exposure, crop and a shift of some pixels, but not be turned or scaled. An empty fingerprint joins nothing.
std::vector<int> group_shots(std::span<const Fingerprint> prints);

}  // namespace kilnsight
