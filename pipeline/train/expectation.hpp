#pragma once

#include "kilnsight/pipeline/evaluation.hpp"

namespace kilnsight {

/// Real and synthetic defects are kept apart, so that no rate mixes them.
struct Expectation {
  Evaluation real;
  Rate synthetic_escapes;
};

/// What the model's held-out images give under the inspector's recipe, whose `parts.views` must be 1.
Expectation expectation_of(const Inspector& inspector);

}  // namespace kilnsight
