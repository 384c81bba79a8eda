#include <fmt/core.h>

#include "commands.hpp"
#include "console.hpp"
#include "kilnsight/pipeline/outputs.hpp"
#include "kilnsight/pipeline/text.hpp"
#include "kilnsight/pipeline/trials.hpp"
#include "options.hpp"

namespace kilnsight::cli {
namespace {

struct TrainArguments {
  Paths datasets;
  std::filesystem::path model;
  RecipeChanges changes;
};

void run_train(const TrainArguments& arguments) {
  const Recipe recipe = load_recipe(arguments.changes);
  const Dataset dataset = load_dataset(arguments.datasets, recipe, warn);
  prepare_output_file(arguments.model);

  const Training training = [&] {
    ProgressBar bar("Training");
    return train(dataset, recipe, warn, std::ref(bar));
  }();
  training.model.save(arguments.model);
  print(fmt::format("Trained model {} on {} images, and wrote {}\n\n{}", training.model.id(), dataset.examples.size(),
                    printable(arguments.model.string()), training_summary(training)));
}

}  // namespace

void add_train(CLI::App& app) {
  const auto arguments = std::make_shared<TrainArguments>();
  CLI::App& command = *app.add_subcommand("train", "Learn a model from good images, and any defective ones");
  command.add_option("DATASET", arguments->datasets, "Class folders, or YOLO's or MVTec AD's layout")
      ->type_name("")
      ->required();
  command.add_option("-o,--output", arguments->model, "The model file to write")->type_name("MODEL")->required();
  add_recipe_options(command, arguments->changes);
  command.callback([arguments] { run_train(*arguments); });
}

}  // namespace kilnsight::cli
