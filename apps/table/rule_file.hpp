#pragma once

#include <filesystem>

#include "kilnsight/fuzzy/rules.hpp"

// A rule base in YAML: `terms`, `rules` and `conjunction`, as in a recipe's `grading`.
namespace kilnsight::table {

/// Throws InputError with file and line.
fuzzy::RuleBase read_rule_file(const std::filesystem::path& file);
std::string rule_file_text(fuzzy::RuleBase base);

}  // namespace kilnsight::table
