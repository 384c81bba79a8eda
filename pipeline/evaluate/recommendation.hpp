#pragma once

#include <filesystem>
#include <string>

#include "kilnsight/pipeline/evaluation.hpp"

namespace kilnsight {

/// Whether an image was labelled only because a model stopped it, as a station's export or a data set named `reviewed`
/// says. Such images lack the defects that the model passed, so no rate can be measured on them.
bool chosen_by_review(const std::filesystem::path& image);

/// One sentence: ready for the line, run it in shadow mode, or what to collect.
std::string recommend(const Evaluation& evaluation, double max_escape_rate);

}  // namespace kilnsight
