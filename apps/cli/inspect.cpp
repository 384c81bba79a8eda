#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "kilnsight/pipeline/error.hpp"
#include "kilnsight/pipeline/formats.hpp"
#include "options.hpp"
#include "report/records/route_counts.hpp"
#include "report/records/sorter.hpp"

namespace kilnsight::cli {
namespace {

struct InspectArguments {
  std::filesystem::path model;
  Paths paths;
  std::filesystem::path list;
  std::string format = "table";
  ReportOptions report;
  std::filesystem::path sort;
  bool link = false;
  RecipeChanges changes;
};

Paths paths_to_inspect(const InspectArguments& arguments) {
  if (arguments.paths.empty() && arguments.list.empty()) throw InputError("give images, folders or --files-from");
  Paths paths = arguments.paths;
  if (!arguments.list.empty()) std::ranges::move(read_path_list(arguments.list), std::back_inserter(paths));
  return paths;
}

/// Prints the format's header, and returns what makes its rows.
std::function<std::string(const Record&)> start_records(const std::string& format, const Model& model,
                                                        const std::vector<Part>& parts) {
  if (format == "jsonl") return [](const Record& record) { return record_json_text(record) + '\n'; };
  if (format == "csv") {
    print(record_csv_header(model.classes()));
    return [&model](const Record& record) { return record_csv_row(record, model.classes()); };
  }
  constexpr std::size_t kWidestId = 48;
  std::size_t width = 0;
  for (const Part& part : parts) width = std::clamp(part.id.size(), width, kWidestId);
  print(record_table_header(width));
  return [width](const Record& record) { return record_table_row(record, width); };
}

void run_inspect(const InspectArguments& arguments) {
  const Inspector inspector(require_model(arguments.model), arguments.changes);
  const Paths paths = paths_to_inspect(arguments);
  std::vector<Part> parts = require_parts(paths, inspector.recipe().parts);
  std::optional<BatchReport> report;
  if (!arguments.report.folder.empty()) report.emplace(inspector, arguments.report);
  std::optional<Sorter> sorter;
  if (!arguments.sort.empty()) {
    sorter.emplace(arguments.sort, arguments.link ? Sorter::Method::link : Sorter::Method::copy, warn);
    sorter->leave_out_sorted(paths, parts);
  }

  const auto row_of = start_records(arguments.format, inspector.model(), parts);
  RouteCounts counts;
  bool provisional = false;
  {
    ProgressBar bar("Inspecting");
    inspect_parts(inspector, parts, [&](const InspectedPart& inspected) {
      if (sorter) sorter->add(inspected.part, inspected.record);
      if (report) report->add(inspected);
      print(row_of(inspected.record));
      counts.add(inspected.record);
      provisional = inspected.record.provisional;
      bar(static_cast<double>(counts.total()) / static_cast<double>(parts.size()));
    });
  }
  if (report) note("Report: " + printable(report->write().string()));
  note(counts.in_words() + (provisional ? " (by a provisional model)" : ""));
}

}  // namespace

void add_inspect(CLI::App& app) {
  const auto arguments = std::make_shared<InspectArguments>();
  CLI::App& command = *app.add_subcommand("inspect", "Route each part to accept, review or resample");
  command.add_option("MODEL", arguments->model, "A model from `train`")->type_name("")->required();
  command.add_option("PATH", arguments->paths, "Images, and folders of them")->type_name("");
  command.add_option("--files-from", arguments->list, "A file with a path on each line, or - for standard input")
      ->type_name("LIST");
  command.add_option("--format", arguments->format, "How records are printed (default: table)")
      ->type_name("FORMAT")
      ->check(CLI::IsMember({"table", "csv", "jsonl"}));
  add_report_options(command, arguments->report);
  CLI::Option* sort = command.add_option("--sort", arguments->sort, "Copy the images to DIR/ROUTE/")->type_name("DIR");
  command.add_flag("--link", arguments->link, "Sort symbolic links in place of copies")->needs(sort);
  add_recipe_options(command, arguments->changes);
  command.callback([arguments] { run_inspect(*arguments); });
}

}  // namespace kilnsight::cli
