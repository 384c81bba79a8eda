#pragma once

#include "kilnsight/pipeline/model.hpp"
#include "train/fitting/mining.hpp"

namespace kilnsight {

/// Every voter's prototypes, each with a picture of the training cell nearest to it.
std::vector<Prototype> picture_prototypes(const Course& course, const Classifier& classifier,
                                          std::span<const Bag> bags);

Specimens collect_specimens(const Course& course, const Classifier& classifier, std::span<const Bag> bags);

}  // namespace kilnsight
