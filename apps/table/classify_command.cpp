#include <fmt/format.h>

#include <array>
#include <map>

#include "kilnsight/fuzzy/neighbours.hpp"
#include "kilnsight/fuzzy/outliers.hpp"
#include "kilnsight/fuzzy/sets.hpp"
#include "table/fitting.hpp"
#include "table/labels.hpp"
#include "table/learning.hpp"
#include "table/outcome.hpp"
#include "table/rule_file.hpp"

namespace kilnsight::table {
namespace {

constexpr std::array<const char*, 3> kBandNames = {"automatic", "review", "undecided"};

struct ClassifiedTable {
  Samples table;
  Names classes;
  Verdicts verdicts;
  /// Rows that get no class, whatever their memberships.
  std::set<int> unsupported;
  bool held_out = false;
};

void check_degrees(const Grid& grid, const Names& columns, const fuzzy::Matrix& values) {
  for (Eigen::Index row = 0; row < values.rows(); ++row) {
    for (Eigen::Index column = 0; column < values.cols(); ++column) {
      if (values(row, column) >= 0 && values(row, column) <= 1) continue;
      grid.refuse(grid.rows[row], grid.column(columns[column]), "a degree must lie from 0 to 1");
    }
  }
}

std::vector<int> group_of_each_row(const Grid& grid, const std::string& column) {
  const std::size_t index = column.empty() ? 0 : grid.column(column);
  std::map<std::string_view, int> first_rows;
  std::vector<int> groups;
  for (int row = 0; row < std::ssize(grid.rows); ++row) {
    const std::string_view name = column.empty() ? std::string_view() : grid.rows[row].cell(index);
    groups.push_back(name.empty() ? row : first_rows.try_emplace(name, row).first->second);
  }
  return groups;
}

/// A table to learn from.
struct TrainingTable {
  TrainingTable(const TableOptions& options, const ClassifyCommand& command) {
    Grid grid = read_grid(options);
    Names reserved = command.grades;
    if (grid.find(command.label)) reserved.push_back(command.label);
    if (!command.group.empty()) reserved.push_back(command.group);

    fuzzy::Matrix grades;
    if (command.grades.empty()) {
      labels = read_labels(grid, command.label);
      check_membership_count(std::ssize(grid.rows), std::ssize(labels.classes));
      grades = fuzzy::crisp_grades(picked(labels.of_row, labels.labelled()), static_cast<int>(labels.classes.size()));
    } else {
      grades = numeric_columns(grid, command.grades, options);
      check_degrees(grid, command.grades, grades);
      labels = {command.grades, fuzzy::hard_labels(grades)};
    }
    table = to_samples(std::move(grid), options, reserved);
    if (command.degrees) check_degrees(table.grid, table.features, table.values);

    const std::vector<int> rows = labels.labelled();
    examples = {picked(table.values, rows), grades, picked(group_of_each_row(table.grid, command.group), rows), rows};
    for (int& number : examples.numbers) ++number;
  }

  Samples table;
  Labels labels;
  Examples examples;
};

/// The table to classify, with exactly these features.
Samples with_features(TableOptions options, const Names& features) {
  options.features = features;
  options.ignore.clear();
  return to_samples(read_grid(options), options);
}

ClassifiedTable classified_within(const ClassifyCommand& command) {
  TrainingTable training(command.table, command);
  const Names& classes = training.labels.classes;
  Verdicts verdicts(training.table.values.rows(), std::ssize(classes));
  verdicts.place(classify_held_out(training.examples, classes, command), training.labels.labelled());

  std::vector<int> unlabelled;
  for (int row = 0; row < std::ssize(training.labels.of_row); ++row) {
    if (training.labels.of_row[row] < 0) unlabelled.push_back(row);
  }
  if (!unlabelled.empty()) {
    const fuzzy::Matrix queries = picked(training.table.values, unlabelled);
    verdicts.place(learn_and_classify(training.examples, queries, classes, command), unlabelled);
  }
  return {.table = std::move(training.table), .classes = classes, .verdicts = verdicts, .held_out = true};
}

ClassifiedTable classified_by_other_table(const ClassifyCommand& command) {
  TableOptions options = command.table;
  options.file = command.training;
  const TrainingTable training(options, command);
  Samples table = with_features(command.table, training.table.features);
  if (command.degrees) check_degrees(table.grid, table.features, table.values);
  check_membership_count(table.values.rows(), std::ssize(training.labels.classes));
  Verdicts verdicts = learn_and_classify(training.examples, table.values, training.labels.classes, command);
  return {std::move(table), training.labels.classes, std::move(verdicts)};
}

std::string chain_of_reasons(const fuzzy::RuleClassifier& classifier, const fuzzy::Vector& sample,
                             const fuzzy::Vector& strengths) {
  std::vector<int> fired = fuzzy::support(strengths);
  std::ranges::stable_sort(fired, std::ranges::greater(), [&](int rule) { return strengths[rule]; });
  Names links;
  for (const int rule : fired) {
    links.push_back(fmt::format("rule {} gives {} at {:.2f}: {}", rule + 1, classifier.rules()[rule].conclusion,
                                strengths[rule], fmt::join(classifier.reasons(rule, sample), ", ")));
  }
  return links.empty() ? "no rule fires" : fmt::format("{}", fmt::join(links, "; "));
}

ClassifiedTable classified_by_rules(const ClassifyCommand& command) {
  const fuzzy::RuleBase base = read_rule_file(command.rules);
  std::set<std::string> used;
  for (const fuzzy::Rule& rule : base.rules) {
    for (const std::vector<fuzzy::Condition>& conditions : rule.alternatives) {
      for (const fuzzy::Condition& condition : conditions) used.insert(condition.variable);
    }
  }
  const Names variables(used.begin(), used.end());
  const fuzzy::RuleClassifier classifier(base, variables);
  Samples table = with_features(command.table, variables);
  const Eigen::Index rows = table.values.rows();
  check_membership_count(rows, std::ssize(base.rules));

  ClassifiedTable result{std::move(table), classifier.conclusions(),
                         Verdicts(rows, std::ssize(classifier.conclusions()))};
  for (int row = 0; row < rows; ++row) {
    const fuzzy::Vector sample = result.table.values.row(row);
    const fuzzy::Vector strengths = classifier.strengths(sample);
    result.verdicts.memberships.row(row) = classifier.fuse(strengths);
    result.verdicts.reasons[row] = chain_of_reasons(classifier, sample, strengths);
    // A rule that barely fires has all the strength if it fires alone.
    if (strengths.maxCoeff() < fuzzy::kOutlierBelow) result.unsupported.insert(row);
  }
  return result;
}

/// Samples in each band, and among those whose class the table gives, how many the highest membership gets wrong.
struct BandCounts {
  std::array<int, 3> samples{};
  std::array<int, 3> labelled{};
  std::array<int, 3> wrong{};

  Sheet sheet() const {
    Sheet sheet;
    sheet.add("band", kBandNames);
    sheet.add("samples", samples);
    if (labelled == std::array<int, 3>{}) return sheet;
    sheet.add("labelled", labelled);
    sheet.add("wrong", wrong);
    return sheet;
  }
};

Outcome classify_outcome(const ClassifiedTable& found, const ClassifyCommand& command) {
  const Verdicts& verdicts = found.verdicts;
  const std::vector<int> strongest = fuzzy::hard_labels(verdicts.memberships);
  const std::optional<std::size_t> label_column = found.table.grid.find(command.label);
  std::vector<Cell> given;
  Names bands;
  BandCounts counts;
  for (int row = 0; row < std::ssize(strongest); ++row) {
    const std::string& name = found.classes[strongest[row]];
    const fuzzy::Band band =
        command.bands.of(found.unsupported.contains(row) ? 0 : verdicts.memberships(row, strongest[row]));
    const auto index = static_cast<std::size_t>(band);
    given.push_back(band == fuzzy::Band::undecided ? Cell() : Cell(name));
    bands.emplace_back(kBandNames[index]);
    ++counts.samples[index];
    const std::string_view truth = label_column ? found.table.grid.rows[row].cell(*label_column) : "";
    if (truth.empty()) continue;
    ++counts.labelled[index];
    if (folded_label(truth) != folded_label(name)) ++counts.wrong[index];
  }

  Outcome outcome{.rows = Sheet::of(found.table), .appendices = {counts.sheet()}, .notes = {found.table.note()}};
  outcome.rows.add("verdict", given);
  outcome.rows.add("band", bands);
  outcome.rows.add_each("membership_", found.classes, verdicts.memberships);
  if (command.classifier != Classifier::neighbours) outcome.rows.add("reason", verdicts.reasons);
  outcome.facts = {{"classes", found.classes},
                   {"features", found.table.features},
                   {"bands", counts.sheet()},
                   {"memberships", verdicts.memberships}};
  if (verdicts.merged > 0) outcome.notes.push_back(merged_prototypes_warning(verdicts.merged));
  outcome.summary = {fmt::format("{} automatic (membership over {}), {} for review, {} undecided (under {}).",
                                 counts.samples[0], command.bands.automatic_above, counts.samples[1], counts.samples[2],
                                 command.bands.undecided_below)};
  if (found.held_out) outcome.summary.emplace_back("Each labelled row was judged by a classifier that never saw it.");
  if (!command.fuzzifier && !verdicts.fuzzifiers.empty()) {
    outcome.summary.push_back(fmt::format("Held-out accuracy chose m = {}.", fmt::join(verdicts.fuzzifiers, " or ")));
  }
  outcome.summary.emplace_back(kDegreeReminder);
  return outcome;
}

void check_classify_command(const ClassifyCommand& command) {
  const fuzzy::Bands& bands = command.bands;
  if (!(0 < bands.undecided_below && bands.undecided_below <= bands.automatic_above && bands.automatic_above <= 1)) {
    throw InputError("--undecided-below must be above 0 and at most --automatic-above, which must be at most 1");
  }
  if ((command.classifier == Classifier::rules) == command.rules.empty()) {
    throw InputError("--method rules and --rules FILE go together");
  }
  if (command.classifier != Classifier::neighbours && (command.graded || !command.grades.empty())) {
    throw InputError("graded labels need --method neighbours");
  }
  if (command.classifier != Classifier::patterns && command.degrees) {
    throw InputError("--degrees needs --method patterns");
  }
}

}  // namespace

Answer run(const ClassifyCommand& command) {
  check_classify_command(command);
  const ClassifiedTable found = naming_file(command.table.file, [&] {
    if (command.classifier == Classifier::rules) return classified_by_rules(command);
    return command.training.empty() ? classified_within(command) : classified_by_other_table(command);
  });
  return classify_outcome(found, command).in(command.table.format);
}

}  // namespace kilnsight::table
