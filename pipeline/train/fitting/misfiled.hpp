#pragma once

#include <set>

#include "train/fitting/member_training.hpp"

namespace kilnsight {

/// The frames labelled good that hold a plain defect. Left in, they would teach that such defects are good. The
/// `miner` has learned no hard good cells yet, and `bags`, which are reordered, hold those that it found.
std::set<int> find_misfiled(const TrainingContext& context, const Classifier& miner, std::span<Bag> bags);

}  // namespace kilnsight
