#pragma once

#include <span>

#include "kilnsight/fuzzy/matrix.hpp"

// Each throws std::invalid_argument, in words fit for a user.
namespace kilnsight::fuzzy {

/// At least one sample and one feature, and no value whose square could overflow.
void check_samples(const Matrix& samples);
void check_fuzzifier(double m);
void check_features(const Matrix& samples, Eigen::Index expected);
void check_labels(std::span<const int> labels, Eigen::Index samples, Eigen::Index classes);

}  // namespace kilnsight::fuzzy
