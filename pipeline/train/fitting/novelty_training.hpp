#pragma once

#include "train/fitting/detector_training.hpp"

namespace kilnsight {

/// For a pretrained descriptor, in whose features any defect lies far from good surface. Each member has prototypes of
/// good surface alone, so a cell is defective as far as it belongs to the noise prototype. `share` is of all the work.
TrainedDetector train_novelty_detector(const TrainingContext& context, double share);

}  // namespace kilnsight
