#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/evaluation.hpp"
#include "options.hpp"

namespace kilnsight::cli {
namespace {

struct EvaluateArguments {
  /// The model and then the data sets; with folds, only data sets.
  Paths paths;
  int folds = 0;
  bool each_image = false;
  std::string format = "text";
  ReportOptions report;
  RecipeChanges changes;
};

Evaluation run_trial(const EvaluateArguments& arguments) {
  ProgressBar bar("Evaluating");
  EvaluationOptions options{.each_image = arguments.each_image, .warn = warn, .progress = std::ref(bar)};
  if (!arguments.report.folder.empty()) options.report = arguments.report;
  RecipeChanges changes = arguments.changes;
  if (arguments.each_image) changes.assignments.emplace_back("parts.views=1");

  const Paths& paths = arguments.paths;
  if (arguments.folds > 0) {
    const Recipe recipe = load_recipe(changes);
    return cross_validate(load_dataset(paths, recipe, warn, DatasetUse::training), recipe, arguments.folds, options);
  }
  if (paths.size() < 2) throw InputError("give a model and a data set, or --folds and a data set");
  const Inspector inspector(require_model(paths.front()), changes);
  return evaluate_model(inspector, load_dataset({paths.begin() + 1, paths.end()}, inspector.recipe(), warn), options);
}

void run_evaluate(const EvaluateArguments& arguments) {
  const Evaluation evaluation = run_trial(arguments);
  print(arguments.format == "json" ? evaluation_json_text(evaluation) + '\n' : evaluation_in_words(evaluation));
  if (!arguments.report.folder.empty()) note("Report: " + printable(report_file(arguments.report.folder).string()));
}

}  // namespace

void add_evaluate(CLI::App& app) {
  const auto arguments = std::make_shared<EvaluateArguments>();
  CLI::App& command = *app.add_subcommand("evaluate", "Measure escapes and false rejects on labelled images");
  command.add_option("PATH", arguments->paths, "MODEL DATASET..., or with --folds only DATASET...")
      ->type_name("")
      ->required();
  command.add_option("--folds", arguments->folds, "Train K times, each time testing on other parts")
      ->type_name("K")
      ->check(CLI::Range(2, 100).description(""));
  command.add_flag("--each-image", arguments->each_image, "Judge each image alone, not each part as a whole");
  command.add_option("--format", arguments->format, "How the figures are printed (default: text)")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"text", "json"}));
  add_report_options(command, arguments->report);
  add_recipe_options(command, arguments->changes);
  command.callback([arguments] { run_evaluate(*arguments); });
}

}  // namespace kilnsight::cli
