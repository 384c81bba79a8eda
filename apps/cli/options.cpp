#include "options.hpp"

#include <fmt/core.h>

#include "base/outputs.hpp"
#include "console.hpp"
#include "io/images/image_file.hpp"
#include "kilnsight/pipeline/error.hpp"

namespace kilnsight::cli {

void add_recipe_options(CLI::App& command, RecipeChanges& changes) {
  command
      .add_option_function<std::string>(
          "-c,--config", [&](const std::string& file) { changes.file = file; }, "A recipe in YAML")
      ->type_name("FILE");
  command.add_option("--set", changes.assignments, "Change one setting of the recipe; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_report_options(CLI::App& command, ReportOptions& report) {
  CLI::Option* folder = command.add_option("--report", report.folder, "Write DIR/index.html")->type_name("DIR");
  command.add_option("--report-parts", report.most_parts, "Picture at most this many parts, the worst (default: 100)")
      ->type_name("N")
      ->check(CLI::Range(0, 10000).description(""))
      ->needs(folder);
}

void prepare_own_file(const std::filesystem::path& file, const RecipeChanges& changes) {
  prepare_output_file(file);
  std::error_code missing;
  const bool is_recipe = changes.file && equivalent(file, *changes.file, missing);
  if (is_recipe || (is_regular_file(file) && is_image_file(file))) {
    throw InputError(file,
                     fmt::format("this is {}; give the new file another name", is_recipe ? "the recipe" : "an image"));
  }
}

Model require_model(const std::filesystem::path& file) try {
  Model model = Model::load(file);
  std::ranges::for_each(model.cautions(), warn);
  return model;
} catch (const InputError& error) {
  std::error_code ignored;
  if (!is_directory(file, ignored) && !has_image_extension(file.string())) throw;
  throw InputError(std::string(error.what()) + "; give the model first, then the images");
}

std::vector<Part> require_parts(const Paths& paths, const PartOptions& options) {
  std::vector<Part> parts = find_parts(paths, options, warn);
  if (!parts.empty()) return parts;
  throw InputError(paths.size() == 1 ? paths.front().string() + " holds no images" : "there are no images");
}

std::vector<ImageFile> require_images(const Paths& paths) {
  std::vector<ImageFile> images;
  for (const Part& part : require_parts(paths, {})) images.insert(images.end(), part.images.begin(), part.images.end());
  return images;
}

}  // namespace kilnsight::cli
