#pragma once

#include "config/settings.hpp"

namespace kilnsight {

/// The fuzzy terms of each variable, written as `length: {long: {trapezoid: [5, 10, .inf, .inf]}}`.
Setting term_setting(std::string key, std::map<std::string, std::vector<fuzzy::Term>>& terms);

}  // namespace kilnsight
