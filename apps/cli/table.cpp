#include "table/table.hpp"

#include <charconv>
#include <memory>

#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "kilnsight/pipeline/names.hpp"

namespace kilnsight::cli {
namespace {

/// An enum whose values have these names, in its order.
template <typename Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& flag, Enum& field, const Names& names,
                        const std::string& help) {
  const auto set = [&field, names](const std::string& name) {
    field = static_cast<Enum>(std::ranges::find(names, name) - names.begin());
  };
  return app.add_option_function<std::string>(flag, set, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case))
      ->default_str(names[static_cast<std::size_t>(field)]);
}

/// `auto` leaves the field unset.
template <typename Number>
void add_number_or_auto(CLI::App& app, const std::string& flag, std::optional<Number>& field, const std::string& help) {
  const auto set = [&field, flag](const std::string& text) {
    if (lower_case(text) == "auto") return field.reset();
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), field.emplace());
    if (error != std::errc() || end != text.data() + text.size() || !(*field > 0)) {
      throw CLI::ValidationError(flag, in_quotes(text) + " is neither a positive number nor auto");
    }
  };
  app.add_option_function<std::string>(flag, set, help)
      ->type_name("N|auto")
      ->default_str(field ? CLI::detail::to_string(*field) : "auto");
}

CLI::Option* add_columns(CLI::App& app, const std::string& flag, Names& field, const std::string& help) {
  return app.add_option(flag, field, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B,...")
      ->default_str("");
}

CLI::Option* add_file(CLI::App& app, const std::string& flag, std::filesystem::path& field, const std::string& help) {
  const auto set = [&field](const std::string& text) { field = text; };
  return app.add_option_function<std::string>(flag, set, help)->type_name("FILE");
}

void add_table_options(CLI::App& app, table::TableOptions& options) {
  add_file(app, "DATA", options.file, "A CSV table with a header")->required();
  add_choice(app, "--format", options.format, {"table", "csv", "json"}, "How to write the result");
  add_columns(app, "--features", options.features, "Columns to use (default: those of numbers, but for ids)");
  add_columns(app, "--ignore", options.ignore, "Columns to carry through and not use");
  app.add_option_function<int>(
         "--header-row", [&options](int row) { options.header_row = row; }, "The header's row, if it is not found")
      ->check(CLI::PositiveNumber);
  add_choice(app, "--decimal", options.decimal, {"detect", "point", "comma"}, "The table's decimal mark");
}

void add_fit_options(CLI::App& app, table::FitOptions& options, const std::string& method_flag) {
  add_choice(app, method_flag, options.method, names_of(options.method), "Fuzzy, relaxed or possibilistic c-means");
  add_choice(app, "--normalize,--normalise", options.scaling, names_of(options.scaling), "How to scale each feature");
  app.add_flag("--fuzzify", options.fuzzify, "Turn each feature into three: low, medium and high");
  add_choice(app, "--start", options.start, names_of(options.start), "Where the centres begin");
  add_number_or_auto(app, "--restarts", options.restarts, "Starts to try (auto: 20 up to 2,000 rows, then 3)");
  app.add_option("--iterations", options.max_iterations, "The most steps of one start")->check(CLI::PositiveNumber);
  app.add_option("--tolerance", options.tolerance, "Stop when no membership moves by this")
      ->check(CLI::Range(0.0, 1.0));
  app.add_option("--seed", options.seed, "For starts and folds");
}

template <typename Command>
std::pair<CLI::App&, Command&> add_table_command(CLI::App& parent, const std::string& name, const std::string& help) {
  const auto command = std::make_shared<Command>();
  CLI::App& app = *parent.add_subcommand(name, help);
  app.option_defaults()->always_capture_default();
  add_table_options(app, command->table);
  app.callback([command] {
    const table::Answer answer = table::run(*command);
    print(answer.text);
    for (const std::string& line : answer.notes) note(line);
  });
  return {app, *command};
}

constexpr const char* kFuzzifierHelp = "m, above 1; the nearer to 1, the crisper the memberships";
constexpr const char* kLabelHelp = "The column of classes";

void add_table_cluster(CLI::App& parent) {
  auto [app, command] = add_table_command<table::ClusterCommand>(parent, "cluster", "Find groups and outliers");
  add_number_or_auto(app, "--clusters", command.clusters, "How many (auto: 2 to 10, by validity)");
  app.add_option("--fuzzifier", command.fuzzifier, kFuzzifierHelp);
  add_fit_options(app, command.fit, "--method");
  add_file(app, "--centres", command.first_centres, "A table of centres to start from");
  add_file(app, "--plot", command.plot, "Draw the clusters and the validity curves in this SVG file");
}

void add_table_classify(CLI::App& parent) {
  auto [app, command] =
      add_table_command<table::ClassifyCommand>(parent, "classify", "Give each row a class and a band");
  const CLI::Option* method = add_choice(app, "--method", command.classifier,
                                         {"prototypes", "neighbours", "patterns", "rules"}, "The classifier");
  app.add_option("--label", command.label, kLabelHelp);
  CLI::Option* training =
      add_file(app, "--train", command.training, "The table to learn from (default: DATA, held out in five folds)");
  app.add_option("--group", command.group, "Hold out rows together where this column is equal, as for one part");
  add_number_or_auto(app, "--prototypes", command.prototypes, "For each class");
  add_number_or_auto(app, "--fuzzifier", command.fuzzifier, kFuzzifierHelp);
  add_fit_options(app, command.fit, "--clustering");
  app.add_option("--neighbours", command.neighbours, "How many vote")->check(CLI::Range(1, 1000));
  CLI::Option* graded =
      app.add_flag("--graded", command.graded, "Grade each training label by its neighbours' classes");
  add_columns(app, "--grades", command.grades, "Columns of graded labels, one for each class")->excludes(graded);
  add_choice(app, "--closeness", command.closeness, {"hamming", "euclidean", "lattice"}, "To a standard pattern");
  app.add_flag("--degrees", command.degrees, "For patterns: the features are degrees from 0 to 1 already");
  add_file(app, "--rules", command.rules, "Classify by this YAML file of terms and rules")
      ->excludes(training)
      ->each([method, &classifier = command.classifier](const std::string& /*file*/) {
        if (method->empty()) classifier = table::Classifier::rules;
      });
  app.add_option("--automatic-above", command.bands.automatic_above, "Membership over which a class is automatic");
  app.add_option("--undecided-below", command.bands.undecided_below, "Membership under which no class is given");
}

void add_table_rank(CLI::App& parent) {
  auto [app, command] =
      add_table_command<table::RankCommand>(parent, "rank", "Rank features by how they part the classes");
  app.add_option("--label", command.label, kLabelHelp);
  add_choice(app, "--measure", command.measure, {"index", "entropy", "pi"}, "The measure of fuzziness");
}

void add_table_rules(CLI::App& parent) {
  auto [app, command] =
      add_table_command<table::RulesCommand>(parent, "rules", "Extract IF-THEN rules for the classes");
  app.add_option("--label", command.label, kLabelHelp);
  add_number_or_auto(app, "--prototypes", command.prototypes, "For each class; each gives a rule");
  app.add_option("--conditions", command.conditions, "The most in one rule")->check(CLI::Range(1, 20));
  app.add_option("--fuzzifier", command.fuzzifier, kFuzzifierHelp);
  add_fit_options(app, command.fit, "--clustering");
  add_file(app, "--save", command.save, "Write the rules to this YAML file, for classify --rules");
}

}  // namespace

void add_table(CLI::App& app) {
  CLI::App& parent = *app.add_subcommand("table", "Cluster, classify or describe the rows of any CSV table");
  parent.require_subcommand(1);
  add_table_cluster(parent);
  add_table_classify(parent);
  add_table_rank(parent);
  add_table_rules(parent);
}

}  // namespace kilnsight::cli
