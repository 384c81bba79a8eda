#pragma once

#include "kilnsight/pipeline/model.hpp"
#include "model/model_data.hpp"
#include "train/fitting/mining.hpp"

namespace kilnsight {

/// Every member's prototypes, each with a picture of the training cell nearest to it.
std::vector<Prototype> picture_prototypes(const TrainingContext& context, const Classifier& classifier,
                                          std::span<const Bag> bags);

Specimens collect_specimens(const TrainingContext& context, const Classifier& classifier, std::span<const Bag> bags);

}  // namespace kilnsight
