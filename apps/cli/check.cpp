#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "diagnostics/diagnostics.hpp"
#include "io/datasets/examples.hpp"
#include "io/datasets/listing.hpp"
#include "options.hpp"

namespace kilnsight::cli {
namespace {

struct CheckArguments {
  Paths paths;
  std::filesystem::path folder;
  RecipeChanges changes;
};

/// The paths as training would read them.
struct DatasetReading {
  std::optional<Dataset> dataset;
  Names warnings;
  /// Why training would stop. It waits until the photographs are checked, which needs no labels.
  std::optional<std::string> fault;
};

DatasetReading read_as_dataset(const Paths& paths, const Recipe& recipe) {
  DatasetReading reading;
  const auto is_whole_set = [](const std::filesystem::path& path) {
    std::error_code ignored;
    return is_directory(path, ignored) || is_yaml(path);
  };
  if (!std::ranges::all_of(paths, is_whole_set)) return reading;
  try {
    reading.dataset =
        load_dataset(paths, recipe, [&](const std::string& message) { reading.warnings.push_back(message); });
    std::ranges::for_each(reading.warnings, warn);
  } catch (const NotADataset& error) {
    note(std::string("Checked as photographs, not as a data set. ") + error.what());
  } catch (const InputError& error) {
    if (std::ranges::any_of(paths, is_yaml)) throw;
    reading.fault = error.what();
  }
  return reading;
}

std::vector<ImageFile> images_to_check(const Paths& paths, const std::optional<Dataset>& dataset) {
  if (!dataset) return require_images(paths);
  std::vector<ImageFile> images;
  if (std::ranges::any_of(paths, is_yaml)) {
    for (const Example& example : dataset->examples) images.push_back(example.image);
    return images;
  }
  // Also those that the data set leaves out. Its warnings have covered the folders.
  for (const Part& part : find_parts(paths, {}, {})) std::ranges::copy(part.images, std::back_inserter(images));
  return images;
}

void run_check(const CheckArguments& arguments) {
  const Recipe recipe = load_recipe(arguments.changes);
  const auto folder = arguments.folder.empty() ? std::nullopt : std::optional(arguments.folder);
  const auto [dataset, warnings, fault] = read_as_dataset(arguments.paths, recipe);
  const std::vector<ImageFile> images = images_to_check(arguments.paths, dataset);
  if (dataset && folder) prepare_report(*folder);
  {
    ProgressBar bar("Checking");
    check_photographs(images, recipe.capture, folder, {print, warn, std::ref(bar)});
  }
  if (fault) throw InputError(*fault);
  if (dataset) {
    ProgressBar bar("Counting");
    check_dataset(*dataset, recipe, warnings, folder, {print, warn, std::ref(bar)});
  }
  if (!folder)
    return note(dataset ? "Add -o DIR to see the outlines and the marks."
                        : "Add -o DIR to see each outline in a picture.");
  note("Pictures: " + printable(folder->string()));
  if (dataset) note("Report: " + printable(report_file(*folder).string()));
}

}  // namespace

void add_check(CLI::App& app) {
  const auto arguments = std::make_shared<CheckArguments>();
  CLI::App& command = *app.add_subcommand("check", "Check framing, light and focus, and what training will see");
  command.add_option("PATH", arguments->paths, "Images, folders of them, or data sets")->type_name("")->required();
  command.add_option("-o,--output", arguments->folder, "Write a picture of each, and a data set's report, to DIR")
      ->type_name("DIR");
  add_recipe_options(command, arguments->changes);
  command.callback([arguments] { run_check(*arguments); });
}

}  // namespace kilnsight::cli
