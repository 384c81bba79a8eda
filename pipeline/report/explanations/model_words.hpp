#pragma once

#include <span>
#include <string>

#include "report/explanations/describe.hpp"

namespace kilnsight {

// What the words and the page about a model have in common.

/// Neighbouring prototypes often come to the same words; each rule is kept once.
ModelDescription describe_without_repeats(const Model& model);

/// How many prototypes each class has.
std::string classes_in_words(const Model& model);

/// How far the extracted rules can be trusted.
std::string rules_caveat(const ModelDescription& description);

std::span<const RankedFeature> best_features(const ModelDescription& description);

}  // namespace kilnsight
