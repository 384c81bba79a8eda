#pragma once

#include <cstddef>
#include <vector>

namespace kilnsight {

/// The chance that a defective score is above a good one; a tie counts half. Neither list may be empty.
double area_under_roc(std::vector<double> good, const std::vector<double>& defective);

/// The highest probability at which so few events still have a chance of `1 - confidence`. 1 if there are no trials.
double binomial_upper_bound(std::size_t events, std::size_t trials, double confidence);

}  // namespace kilnsight
