#include "kilnsight/pipeline/explain.hpp"

#include "base/files.hpp"
#include "base/outputs.hpp"
#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "io/images/encoders.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "options.hpp"

namespace kilnsight::cli {
namespace {

struct ExplainArguments {
  std::filesystem::path model;
  Paths images;
  std::filesystem::path picture;
  ReportOptions report;
  RecipeChanges changes;
};

void prepare_picture(const std::filesystem::path& picture, const std::vector<Part>& parts) {
  if (parts.size() > 1) throw InputError("-o pictures one part; use --report for several");
  if (lower_case(picture.extension().string()) != ".png") throw InputError("the name after -o must end in .png");
  for (const ImageFile& image : parts.front().images) {
    if (std::error_code missing; std::filesystem::equivalent(image.path, picture, missing)) {
      throw InputError(picture.string() + " is the image to explain; give the picture another name");
    }
  }
  prepare_output_file(picture);
}

void explain_parts(const Inspector& inspector, const ExplainArguments& arguments) {
  const std::vector<Part> parts = require_parts(arguments.images, inspector.recipe().parts);
  if (!arguments.picture.empty()) prepare_picture(arguments.picture, parts);
  std::optional<BatchReport> report;
  if (!arguments.report.folder.empty()) report.emplace(inspector, arguments.report);

  std::string gap;
  inspect_parts(inspector, parts, [&](const InspectedPart& inspected) {
    print(std::exchange(gap, "\n\n") + explain_in_words(inspector, inspected.record));
    if (report) report->add(inspected);
    if (!arguments.picture.empty())
      write_file(arguments.picture, encode_png(explanation_picture(inspector, inspected)));
  });
  if (report) note("Report: " + printable(report->write().string()));
}

void run_explain(const ExplainArguments& arguments) {
  const Inspector inspector(require_model(arguments.model), arguments.changes);
  if (!arguments.images.empty()) return explain_parts(inspector, arguments);

  print(model_in_words(inspector.model()));
  if (arguments.report.folder.empty()) return note("Add --report DIR to see the prototypes as pictures.");
  note("Report: " + printable(write_model_report(inspector.model(), arguments.report.folder).string()));
}

}  // namespace

void add_explain(CLI::App& app) {
  const auto arguments = std::make_shared<ExplainArguments>();
  CLI::App& command = *app.add_subcommand("explain", "Say why a part took its route, or what a model has learned");
  command.add_option("MODEL", arguments->model, "A model from `train`")->type_name("")->required();
  CLI::Option* images =
      command.add_option("IMAGE", arguments->images, "Without any, the model itself is explained")->type_name("");
  command.add_option("-o,--output", arguments->picture, "Write the explanation as a picture")
      ->type_name("FILE.png")
      ->needs(images);
  add_report_options(command, arguments->report);
  add_recipe_options(command, arguments->changes);
  command.callback([arguments] { run_explain(*arguments); });
}

}  // namespace kilnsight::cli
