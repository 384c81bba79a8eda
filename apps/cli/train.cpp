#include <fmt/core.h>
#include <malloc.h>

#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/evaluation.hpp"
#include "kilnsight/pipeline/names.hpp"
#include "kilnsight/pipeline/train.hpp"
#include "options.hpp"

namespace kilnsight::cli {
namespace {

struct TrainArguments {
  Paths datasets;
  std::filesystem::path model;
  RecipeChanges changes;
};

void run_train(const TrainArguments& arguments) {
  // Training varies the size of its frames, so freed ones would leave holes that the next do not fit.
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TOP_PAD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 24 << 20);
  const Recipe recipe = load_recipe(arguments.changes);
  const Dataset dataset = load_dataset(arguments.datasets, recipe, warn, DatasetUse::training);
  prepare_own_file(arguments.model, arguments.changes);

  const Training training = [&] {
    ProgressBar bar("Training");
    return train(dataset, recipe, warn, [&](const TrainingProgress& progress) {
      bar(progress.share, name_of(progress.stage));
      return true;
    });
  }();
  training.model.save(arguments.model);
  print(fmt::format("Trained model {} on {} images, and wrote {}\n\n{}", training.model.id(), dataset.examples.size(),
                    printable(arguments.model.string()), summary_in_words(training)));
}

}  // namespace

void add_train(CLI::App& app) {
  const auto arguments = std::make_shared<TrainArguments>();
  CLI::App& command = *app.add_subcommand("train", "Learn a model from good images, and any defective ones");
  command.add_option("DATASET", arguments->datasets, "Class folders, labelled images, or a YOLO YAML file")
      ->type_name("")
      ->required();
  command.add_option("-o,--output", arguments->model, "The model file to write")->type_name("MODEL")->required();
  add_recipe_options(command, arguments->changes);
  command.callback([arguments] { run_train(*arguments); });
}

}  // namespace kilnsight::cli
