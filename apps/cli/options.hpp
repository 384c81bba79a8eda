#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <vector>

#include "kilnsight/pipeline/recipe.hpp"
#include "kilnsight/pipeline/report.hpp"

// Options that several subcommands share.
namespace kilnsight::cli {

using Paths = std::vector<std::filesystem::path>;

/// -c FILE and --set KEY=VALUE.
void add_recipe_options(CLI::App& command, RecipeChanges& changes);

/// --report DIR and --report-parts N. The folder stays empty if no report is wanted.
void add_report_options(CLI::App& command, ReportOptions& report);

/// Checks that a model or a camera file can be written, and would replace neither the recipe nor an image.
void prepare_own_file(const std::filesystem::path& file, const RecipeChanges& changes);

/// Warns of the checks that the model lacks. Throws InputError, which for a folder or an image says that the model
/// comes first.
Model require_model(const std::filesystem::path& file);

/// The parts in these files and folders. Throws InputError if there are none.
std::vector<Part> require_parts(const Paths& paths, const PartOptions& options);
std::vector<ImageFile> require_images(const Paths& paths);

}  // namespace kilnsight::cli
