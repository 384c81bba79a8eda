#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "diagnostics/diagnostics.hpp"
#include "options.hpp"

namespace kilnsight::cli {
namespace {

struct CheckArguments {
  Paths paths;
  std::filesystem::path folder;
  RecipeChanges changes;
};

void run_check(const CheckArguments& arguments) {
  const Recipe recipe = load_recipe(arguments.changes);
  const auto folder = arguments.folder.empty() ? std::nullopt : std::optional(arguments.folder);
  ProgressBar bar("Checking");
  check_photographs(require_images(arguments.paths), recipe.capture, folder, {print, warn, std::ref(bar)});
  note(folder ? "Pictures: " + printable(folder->string()) : "Add -o DIR to see each outline in a picture.");
}

}  // namespace

void add_check(CLI::App& app) {
  const auto arguments = std::make_shared<CheckArguments>();
  CLI::App& command = *app.add_subcommand("check", "Check framing, light and focus on a few photographs");
  command.add_option("PATH", arguments->paths, "Images, and folders of them")->type_name("")->required();
  command.add_option("-o,--output", arguments->folder, "Write a picture of each to DIR")->type_name("DIR");
  add_recipe_options(command, arguments->changes);
  command.callback([arguments] { run_check(*arguments); });
}

}  // namespace kilnsight::cli
