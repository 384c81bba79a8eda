#include "commands.hpp"
#include "console.hpp"
#include "diagnostics/diagnostics.hpp"
#include "options.hpp"

namespace kilnsight::cli {
namespace {

struct FeaturesArguments {
  Paths paths;
  RecipeChanges changes;
};

void run_features(const FeaturesArguments& arguments) {
  const Recipe recipe = load_recipe(arguments.changes);
  ProgressBar bar("Measuring");
  write_feature_table(require_images(arguments.paths), recipe, {print, warn, std::ref(bar)});
}

}  // namespace

void add_features(CLI::App& app) {
  const auto arguments = std::make_shared<FeaturesArguments>();
  CLI::App& command = *app.add_subcommand("features", "Print each image's texture and colour features as CSV");
  command.add_option("PATH", arguments->paths, "Images, and folders of them")->type_name("")->required();
  add_recipe_options(command, arguments->changes);
  command.callback([arguments] { run_features(*arguments); });
}

}  // namespace kilnsight::cli
