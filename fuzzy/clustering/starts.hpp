#pragma once

#include <random>

#include "kilnsight/fuzzy/choices.hpp"
#include "kilnsight/fuzzy/matrix.hpp"

namespace kilnsight::fuzzy {

/// Centres to begin from: those of k-means, or samples drawn at random. Distinct, if enough samples are.
Matrix first_centres(const Matrix& samples, int clusters, Start start, std::mt19937_64& random);

}  // namespace kilnsight::fuzzy
