#pragma once

#include <filesystem>
#include <string>

#include "kilnsight/pipeline/evaluation.hpp"
#include "report/pages/gallery.hpp"

namespace kilnsight {

/// `subject` says what was evaluated.
void write_evaluation_page(const std::filesystem::path& file, const std::string& subject, const Evaluation& evaluation,
                           const Gallery& mistakes);

}  // namespace kilnsight
